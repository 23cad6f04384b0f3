import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Makes known numbers of calls. Each line of input names a method and its argument; the result is the answer. */
public class Traced {
    static final Semaphore held = new Semaphore(0);
    static final Semaphore released = new Semaphore(0);
    static Thread holder;
    static volatile long sink;

    public static void main(String[] arguments) throws Exception {
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
        System.out.println("ready");
        for (String line; (line = in.readLine()) != null; ) {
            String[] words = line.split(" ");
            Object result = Traced.class.getDeclaredMethod(words[0], int.class).invoke(null, Integer.valueOf(words[1]));
            System.out.println(result);
        }
    }

    static int leaf(int n) {
        return n & 1;
    }

    static int leaves(int count) {
        int sum = 0;
        for (int i = 0; i < count; i++) {
            sum += leaf(i);
        }
        return sum;
    }

    static int fib(int n) {
        return n < 2 ? n : fib(n - 1) + fib(n - 2);
    }

    static int descend(int depth) {
        return depth == 0 ? leaf(0) : descend(depth - 1) + 1;
    }

    static int overflow(int unused) {
        try {
            return descend(Integer.MAX_VALUE);
        } catch (StackOverflowError expected) {
            return leaf(1);
        }
    }

    static void fail(int depth) {
        if (depth == 0) {
            throw new IllegalStateException();
        }
        synchronized (held) {
            fail(depth - 1);
        }
    }

    static int throwing(int count) {
        int caught = 0;
        for (int i = 0; i < count; i++) {
            try {
                fail(2);
            } catch (IllegalStateException expected) {
                caught += leaf(1);
            }
        }
        return caught;
    }

    static class Base {
        Base(int n) {
            if (n == 1) {
                throw new IllegalStateException();
            }
        }
    }

    /** Throws before super(...) for 0, in it for 1, and after it for 2. */
    static class Derived extends Base {
        Derived(int n) {
            super(n > 3 ? new StringBuilder("x").length() + 3 : n + 0 / n);
            if (n == 2) {
                throw new IllegalStateException();
            }
        }
    }

    /** The JDK catches what the second round throws. */
    static int construct(int count) {
        int made = 0;
        for (int i = 0; i < count; i++) {
            int n = i % 5;
            try {
                made += new Derived(n).hashCode() * 0 + 1;
            } catch (RuntimeException expected) {
                // counted by what is not made
            }
            leaf(0);
        }
        return made;
    }

    static class Doomed extends Derived {
        Doomed() {
            super(1);
        }
    }

    static int constructInJdk(int unused) {
        new FutureTask<Object>(Doomed::new).run();
        return leaf(1);
    }

    static int threads(int count) throws InterruptedException {
        List<Thread> threads = new ArrayList<>();
        CountDownLatch all = new CountDownLatch(4);
        for (int i = 0; i < 4; i++) {
            threads.add(new Thread(() -> {
                all.countDown();
                while (all.getCount() > 0) {
                    Thread.yield();
                }
                sink = leaves(count);
            }, "worker-" + i));
            threads.get(i).start();
        }
        for (Thread thread : threads) {
            thread.join();
        }
        return threads.size();
    }

    static int napAt(int depth) throws InterruptedException {
        if (depth > 0) {
            return napAt(depth - 1) + leaf(1);
        }
        Thread.sleep(20);
        return 0;
    }

    static int virtualThreads(int count) throws Exception {
        ExecutorService pool =
            (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        for (int i = 0; i < count; i++) {
            pool.submit(() -> napAt(2));
        }
        pool.shutdown();
        return pool.awaitTermination(60, TimeUnit.SECONDS) ? count : -1;
    }

    static int await(int unused) {
        held.release();
        released.acquireUninterruptibly();
        return leaves(7);
    }

    /** Returns once another thread is inside await. */
    static int hold(int unused) {
        holder = new Thread(() -> await(0), "holder");
        holder.start();
        held.acquireUninterruptibly();
        return 0;
    }

    static int release(int unused) throws InterruptedException {
        released.release();
        holder.join();
        return 0;
    }

    static int nap(int milliseconds) throws InterruptedException {
        Thread.sleep(milliseconds);
        return 0;
    }

    /** Returns the microseconds that it took. */
    static long naps(int milliseconds) throws InterruptedException {
        long start = System.nanoTime();
        nap(milliseconds);
        leaves(100_000);
        nap(milliseconds);
        return (System.nanoTime() - start) / 1000;
    }

    static int steps(int count) throws InterruptedException {
        int done = 0;
        for (int i = 0; i < count; i++) {
            if (i % 4 == 3) { // region begins
                continue;
            }
            nap(1); // region ends
            done++;
        }
        return done;
    }

    static int sort(int count) {
        List<Integer> numbers = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            numbers.add(-i);
        }
        return numbers.size();
    }
}
