import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/** Locks that are held across slow calls, some of them for good, beside threads that only idle. */
public class Contention {
    static final class Ledger {
        synchronized void book() throws InterruptedException {
            callTheBank();
        }

        static void callTheBank() throws InterruptedException {
            Thread.sleep(40);
        }
    }

    static final class Stock {
        final ReentrantLock lock = new ReentrantLock();

        void reserve() throws InterruptedException {
            lock.lock();
            try {
                askTheWarehouse();
            } finally {
                lock.unlock();
            }
        }

        static void askTheWarehouse() throws InterruptedException {
            Thread.sleep(Long.MAX_VALUE);
        }
    }

    static final class Archive {
        static synchronized void open() throws InterruptedException {
            Thread.sleep(Long.MAX_VALUE);
        }
    }

    static final class Report {
        final Object lock = new Object();
        volatile long sum;

        void update() throws InterruptedException {
            synchronized (lock) {
                addUp();
            }
            Thread.sleep(1);
        }

        void addUp() {
            while (true) {
                sum++;
            }
        }
    }

    interface Job {
        void run() throws InterruptedException;
    }

    static void start(String name, int threads, Job job) {
        for (int i = 1; i <= threads; i++) {
            Thread thread = new Thread(() -> {
                try {
                    while (true) {
                        job.run();
                    }
                } catch (InterruptedException e) {
                    throw new IllegalStateException(e);
                }
            }, name + "-" + i);
            thread.setDaemon(true);
            thread.start();
        }
    }

    public static void main(String[] arguments) throws Exception {
        start("teller", 4, new Ledger()::book);
        start("picker", 3, new Stock()::reserve);
        start("archivist", 2, Archive::open);
        if (arguments.length > 0) {
            start("accountant", 2, new Report()::update);
        }
        ReentrantReadWriteLock prices = new ReentrantReadWriteLock();
        prices.readLock().lock();
        start("pricer", 1, prices.writeLock()::lock);

        ExecutorService pool = Executors.newFixedThreadPool(4);
        for (int i = 0; i < 4; i++) {
            pool.submit(Thread::yield).get();
        }
        start("idle-latch", 1, new CountDownLatch(1)::await);
        Object signal = new Object();
        start("idle-wait", 1, () -> {
            synchronized (signal) {
                signal.wait();
            }
        });
        System.out.println("ready");
        while (System.in.read() >= 0) {
            continue;
        }
        pool.shutdown();
    }
}
