import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/**
 * Prints "ready", then causes an incident for each line of its input.
 *
 * <pre>
 * spike      uses 400 ms of CPU time, and prints how many microseconds the thread's own clock counted
 * deadlock   prints "deadlocked" once "left" and "right" each hold what the other wants
 * names      starts idle threads with awkward names, and prints "named"
 * </pre>
 */
public final class Incidents {
    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    private static volatile long sink;

    public static void main(String[] args) throws Exception {
        THREADS.getCurrentThreadCpuTime();
        System.out.println("ready");
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        for (String line; (line = input.readLine()) != null; ) {
            if (line.equals("spike")) {
                System.out.println(spike() / 1000);
            } else if (line.equals("deadlock")) {
                deadlock();
                System.out.println("deadlocked");
            } else {
                for (String name : new String[] {"odd plain", "odd \033[2J\033]0;x\007\nend",
                        "odd \u6ce8\u6587", "odd \ud83d\udd25 hot"}) {
                    start(name, Incidents::idle);
                }
                System.out.println("named");
            }
        }
    }

    private static long spike() {
        long start = THREADS.getCurrentThreadCpuTime();
        long used;
        while ((used = THREADS.getCurrentThreadCpuTime() - start) < 400_000_000) {
            long value = sink;
            for (int i = 0; i < 200_000; i++) {
                value = value * 31 + (value >>> 7) + i;
            }
            sink = value;
        }
        return used;
    }

    private static void deadlock() throws InterruptedException {
        Object first = new Object();
        Object second = new Object();
        CountDownLatch holding = new CountDownLatch(2);
        start("left", () -> takeBoth(first, second, holding));
        start("right", () -> takeBoth(second, first, holding));
        holding.await();
    }

    private static void takeBoth(Object outer, Object inner, CountDownLatch holding) {
        synchronized (outer) {
            holding.countDown();
            while (holding.getCount() > 0) {
                LockSupport.parkNanos(1_000_000);
            }
            synchronized (inner) {
                sink++;
            }
        }
    }

    private static void idle() {
        while (true) {
            LockSupport.park();
        }
    }

    private static void start(String name, Runnable job) {
        Thread thread = new Thread(job, name);
        thread.setDaemon(true);
        thread.start();
    }
}
