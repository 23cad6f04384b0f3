import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Phaser;

/**
 * Has one of each thing that a report names. Prints "ready", then obeys the lines of its input.
 *
 * <pre>
 * match MILLIS   uses that much CPU time in regular expressions, and prints the times of its start and end
 * stall          leaves two threads deadlocked and one waiting for a result that never comes
 * </pre>
 */
public final class Reported {
    private static final String ODD_NAME = "odd;\u001b[31m\n\u6ce8\u6587";

    private static volatile int matches;

    public static void main(String[] args) throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(3);
        for (int i = 0; i < 3; i++) {
            pool.submit(() -> {}).get();
        }
        new Thread(Reported::nap, ODD_NAME).start();
        System.out.println("ready");
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        for (String line; (line = input.readLine()) != null; ) {
            if (line.equals("stall")) {
                stall();
                System.out.println("stalled");
            } else {
                long start = System.currentTimeMillis();
                matchFor(Long.parseLong(line.split(" ")[1]));
                System.out.println(start + " " + System.currentTimeMillis());
            }
        }
        System.exit(0);
    }

    private static void matchFor(long millis) {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        long end = threads.getCurrentThreadCpuTime() + millis * 1_000_000;
        while (threads.getCurrentThreadCpuTime() < end) {
            for (int i = 0; i < 200; i++) {
                validate("GIFT-7QX2-M4KD-1234");
            }
        }
    }

    private static void validate(String code) {
        if (code.matches("(SPRING|GIFT)(-[A-Z0-9]{2,6})+-[0-9]+")) {
            matches++;
        }
    }

    private static void stall() {
        Object first = new Object();
        Object second = new Object();
        Phaser bothHoldOne = new Phaser(2);
        new Thread(() -> lockBoth(first, second, bothHoldOne), "left").start();
        new Thread(() -> lockBoth(second, first, bothHoldOne), "right").start();
        new Thread(Reported::awaitAnswer, "hopeful").start();
    }

    private static void lockBoth(Object outer, Object inner, Phaser bothHoldOne) {
        synchronized (outer) {
            bothHoldOne.arriveAndAwaitAdvance();
            synchronized (inner) {
                matches++;
            }
        }
    }

    private static void awaitAnswer() {
        new CompletableFuture<Void>().join();
    }

    private static void nap() {
        try {
            Thread.sleep(Long.MAX_VALUE);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
