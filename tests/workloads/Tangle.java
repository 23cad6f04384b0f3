import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Prints "ready". Each line of input then tangles threads, and is answered with "done":
 * "monitor", "lock" and "mixed" make a cycle of two with a bystander; "slow" makes two locks with a sleeping owner
 * and waiters, which is no deadlock; "interrupt" ends the cycle of locks.
 */
public final class Tangle {
    private static Thread interruptible;

    interface Step {
        void run() throws InterruptedException;
    }

    public static void main(String[] args) throws Exception {
        System.out.println("ready");
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        for (String kind; (kind = input.readLine()) != null; System.out.println("done")) {
            Object first = kind.equals("lock") ? new ReentrantLock() : new Object();
            Object second = kind.equals("monitor") ? new Object() : new ReentrantLock();
            CountDownLatch holding = new CountDownLatch(2);
            if (kind.equals("interrupt")) {
                interruptible.interrupt();
            } else if (kind.equals("slow")) {
                start("owner", () -> with(first, () -> with(second, () -> {
                    holding.countDown();
                    holding.countDown();
                    Thread.sleep(Long.MAX_VALUE);
                })));
                holding.await();
                for (Object lock : new Object[] {first, first, second, second}) {
                    start("waiter", () -> with(lock, () -> { }));
                }
            } else {
                Thread left = start(kind + "-左", () -> cross(first, second, holding));
                interruptible = kind.equals("lock") ? left : interruptible;
                start(kind + "-right", () -> cross(second, first, holding));
                holding.await();
                start(kind + "-bystander", () -> with(first, () -> { }));
            }
        }
    }

    private static void cross(Object own, Object other, CountDownLatch holding) throws InterruptedException {
        with(own, () -> {
            holding.countDown();
            holding.await();
            with(other, () -> { });
        });
    }

    private static void with(Object lock, Step step) throws InterruptedException {
        if (lock instanceof ReentrantLock) {
            ((ReentrantLock) lock).lockInterruptibly();
            try {
                step.run();
            } finally {
                ((ReentrantLock) lock).unlock();
            }
        } else {
            synchronized (lock) {
                step.run();
            }
        }
    }

    private static Thread start(String name, Step step) {
        Thread thread = new Thread(() -> {
            try {
                step.run();
            } catch (InterruptedException expected) {
                // That ends the thread, and frees its locks.
            }
        }, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }
}
