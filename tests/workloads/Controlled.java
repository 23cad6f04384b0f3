import java.io.BufferedReader;
import java.io.FileInputStream;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/**
 * Prints "ready", then obeys the lines of its input, and prints "done" after each.
 *
 * <pre>
 * work MILLIS    computes for that long
 * job NAME N     calls Job.run(NAME, N), which throws for a negative N, and then its overload
 * allocate N     makes N parcels
 * throw N        throws and catches N refusals
 * contend        makes a thread wait for a monitor
 * read           reads a file
 * thread         runs a short thread
 * hold MB        keeps that much of the heap
 * objects N      keeps N small objects
 * crowd N        starts N threads that wait for ever
 * overflow       fills the heap until OutOfMemoryError, and empties it
 * hook           adds a shutdown hook that prints "hook ran"
 * tick [virtual] starts a thread that prints "tick N" every 10 ms, and never blocks in between
 * </pre>
 */
public final class Controlled {
    private static final List<byte[]> HELD = new ArrayList<>();
    private static final AtomicLong TICKS = new AtomicLong();
    private static volatile Object sink;

    interface Task {}

    static final class Job implements Task {
        long run(String name, int size) {
            if (size < 0) {
                throw new Refusal();
            }
            return step(size) + name.length();
        }

        String run(Object[] parts, boolean flag, char letter, double ratio) {
            return "overload";
        }

        @Override
        public String toString() {
            return "the job " + run("toString", 0);
        }
    }

    static final class Parcel {
        long first;
    }

    static final class Refusal extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    public static void main(String[] args) throws Exception {
        System.out.println("ready");
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        for (String line; (line = input.readLine()) != null; ) {
            obey(line.split(" "));
            System.out.println("done");
        }
    }

    private static void obey(String[] words) throws Exception {
        switch (words[0]) {
            case "work":
                work(Long.parseLong(words[1]));
                break;
            case "job":
                job(words[1], Integer.parseInt(words[2]));
                break;
            case "allocate":
                allocate(Integer.parseInt(words[1]));
                break;
            case "throw":
                for (int i = Integer.parseInt(words[1]); i > 0; i--) {
                    job("refused", -1);
                }
                break;
            case "contend":
                contend();
                break;
            case "read":
                try (InputStream file = new FileInputStream("/proc/self/stat")) {
                    sink = file.read(new byte[64]);
                }
                break;
            case "thread":
                Thread brief = new Thread("brief");
                brief.start();
                brief.join();
                break;
            case "hold":
                for (int i = Integer.parseInt(words[1]) * 16; i > 0; i--) {
                    HELD.add(new byte[65536]);
                }
                break;
            case "objects":
                for (int i = Integer.parseInt(words[1]); i > 0; i--) {
                    HELD.add(new byte[24]);
                }
                break;
            case "crowd":
                for (int i = Integer.parseInt(words[1]); i > 0; i--) {
                    startDaemon(Controlled::rest, "idle-" + i);
                }
                break;
            case "overflow":
                overflow();
                break;
            case "hook":
                Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook ran")));
                break;
            case "tick":
                startTicking(words.length > 1);
                break;
            default:
                throw new IllegalArgumentException(words[0]);
        }
    }

    private static long step(int size) {
        long value = size;
        for (int i = 0; i < size; i++) {
            value = value * 31 + (value >>> 7) + i;
        }
        return value;
    }

    private static void work(long millis) {
        for (long end = System.nanoTime() + millis * 1_000_000; System.nanoTime() < end; ) {
            sink = step(100_000);
        }
    }

    private static void job(String name, int size) {
        try {
            sink = new Job().run(name, size);
            sink = new Job().run(null, true, 'x', 0.5);
        } catch (Refusal refusal) {
            sink = refusal;
        }
    }

    private static void allocate(int count) {
        for (int i = 0; i < count; i++) {
            sink = new Parcel();
        }
    }

    private static void contend() throws InterruptedException {
        Thread waiter = new Thread(Controlled::enter, "waiter");
        synchronized (HELD) {
            waiter.start();
            while (waiter.getState() != Thread.State.BLOCKED) {
                Thread.sleep(1);
            }
            Thread.sleep(40);
        }
        waiter.join();
    }

    private static void enter() {
        synchronized (HELD) {
            sink = HELD;
        }
    }

    private static void overflow() {
        try {
            while (true) {
                HELD.add(new byte[4096]);
            }
        } catch (OutOfMemoryError full) {
            HELD.clear();
        }
    }

    private static void rest() {
        while (true) {
            LockSupport.park();
        }
    }

    private static void startDaemon(Runnable task, String name) {
        Thread thread = new Thread(task, name);
        thread.setDaemon(true);
        thread.start();
    }

    private static void startTicking(boolean virtual) throws Exception {
        CountDownLatch started = new CountDownLatch(1);
        Runnable ticking = () -> {
            started.countDown();
            while (true) {
                work(10);
                System.out.println("tick " + TICKS.incrementAndGet());
            }
        };
        if (virtual) {
            Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, ticking);
        } else {
            startDaemon(ticking, "ticker");
        }
        started.await();
    }
}
