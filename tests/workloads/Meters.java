import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;

/** Has threads in known states, allocates 512 MB and keeps 64, and prints the JVM's own count of collections. */
public final class Meters {
    private static final List<byte[]> KEPT = new ArrayList<>();
    private static volatile Object sink;

    interface Step {
        void run() throws Exception;
    }

    public static void main(String[] args) throws Exception {
        ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        synchronized (KEPT) {
            start("accepting", socket::accept);
            start("sleeping", () -> Thread.sleep(Long.MAX_VALUE));
            start("blocked", () -> {
                synchronized (KEPT) {
                    sink = KEPT;
                }
            });
            for (int i = 0; i < 512 * 1024; i++) {
                sink = new byte[1024 - 16];
                if (i % 8 == 0) {
                    KEPT.add((byte[]) sink);
                }
            }
            long collections = 0;
            for (GarbageCollectorMXBean collector : ManagementFactory.getGarbageCollectorMXBeans()) {
                collections += collector.getCollectionCount();
            }
            System.out.println("collections " + collections);
            while (System.in.read() >= 0) {
                // Only the end of the input means anything.
            }
        }
    }

    private static void start(String name, Step step) {
        Thread thread = new Thread(() -> {
            try {
                step.run();
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        }, name);
        thread.setDaemon(true);
        thread.start();
    }
}
