import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.SocketTimeoutException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** Uses CPU time in ways with a known answer. Prints "ready", then runs each line of its input on a thread of that name. */
public final class Burners {
    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    private static volatile long sink;

    public static void main(String[] args) throws Exception {
        System.out.println("ready");
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        for (String line; (line = input.readLine()) != null; ) {
            String name = line;
            start(name, () -> System.out.println(run(name))).join();
        }
    }

    private static Thread start(String name, Runnable work) {
        Thread thread = new Thread(null, work, name, 4 << 20);
        thread.start();
        return thread;
    }

    private static Object run(String name) {
        try {
            switch (name) {
                case "ratio":
                    return ratio();
                case "brief":
                    return brief();
                case "inlined":
                    return repeat(800, () -> sink = caller(sink));
                case "copy":
                    byte[] from = new byte[1 << 14];
                    byte[] to = new byte[1 << 14];
                    return repeat(400, () -> {
                        for (int i = 0; i < 5000; i++) {
                            System.arraycopy(from, 0, to, 0, from.length);
                        }
                    });
                case "deep":
                    return descend(5000);
                case "faults":
                    return repeat(500, Burners::fault);
                case "timeouts":
                    return timeouts();
                default:
                    return burn(200);
            }
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    /** Returns the microseconds of CPU time that this thread has used. */
    private static long repeat(long millis, Runnable work) {
        while (THREADS.getCurrentThreadCpuTime() < millis * 1_000_000) {
            work.run();
        }
        return THREADS.getCurrentThreadCpuTime() / 1000;
    }

    private static long burn(long millis) {
        return repeat(millis, () -> {
            long value = sink;
            for (int i = 0; i < 20_000; i++) {
                value = value * 31 + (value >>> 7);
            }
            sink = value;
        });
    }

    private static String ratio() throws InterruptedException {
        List<Thread> threads = new ArrayList<>();
        for (int share : new int[] {1, 2, 4}) {
            threads.add(start("share-" + share, () -> burn(200 * share)));
        }
        for (Thread thread : threads) {
            thread.join();
        }
        return "done";
    }

    private static long brief() throws InterruptedException {
        AtomicLong used = new AtomicLong();
        for (int i = 0; i < 400; i++) {
            start("brief-" + i, () -> used.addAndGet(burn(2))).join();
        }
        return used.get();
    }

    /** A counted loop, in which the compiler leaves no safepoint poll under the Serial and Parallel collectors. */
    private static long caller(long value) {
        for (int i = 0; i < 100_000; i++) {
            value = hotLeaf(value) + 1;
        }
        return value;
    }

    private static long hotLeaf(long value) {
        value = value * value + (value >>> 3);
        value = value * value + (value >>> 5);
        value = value * value + (value >>> 7);
        value = value * value + (value >>> 9);
        value = value * value + (value >>> 11);
        return value ^ (value >>> 13);
    }

    private static long descend(int depth) {
        return depth == 0 ? burn(200) : descend(depth - 1);
    }

    private static int overflow(int depth) {
        return overflow(depth + 1) + 1;
    }

    /** Both of these reach the JVM as SIGSEGV. */
    private static void fault() {
        try {
            overflow(0);
        } catch (StackOverflowError expected) {
            sink++;
        }
        for (int i = 0; i < 1000; i++) {
            try {
                sink += (i % 100 == 0 ? null : "text").length();
            } catch (NullPointerException expected) {
                sink++;
            }
        }
    }

    /** The milliseconds that an accept and a sleep of 500 ms took, and how often the thread woke meanwhile. */
    private static String timeouts() throws Exception {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            String result = "";
            for (int timeout : new int[] {10, 500}) {
                socket.setSoTimeout(timeout);
                long switches = switches();
                long start = System.nanoTime();
                try {
                    socket.accept();
                } catch (SocketTimeoutException expected) {
                    long middle = System.nanoTime();
                    Thread.sleep(timeout);
                    result = (middle - start) / 1_000_000 + " " + (System.nanoTime() - middle) / 1_000_000 + " "
                            + (switches() - switches);
                }
            }
            return result;
        }
    }

    private static long switches() throws Exception {
        String status = new String(java.nio.file.Files.readAllBytes(java.nio.file.Paths.get("/proc/thread-self/status")), "UTF-8");
        return Long.parseLong(status.replaceAll("(?s).*\nvoluntary_ctxt_switches:\\s*(\\d+).*", "$1"));
    }
}
