import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/** A heap whose sizes, holders and faults are known. Each line of input is a command, answered by "done". */
public class HeapShapes {
    static final class Order {
        final long number;
        final byte[] payload = new byte[1000];

        Order(long number) {
            this.number = number;
            payload[0] = (byte) number;
            payload[1] = (byte) (number >> 8);
        }
    }

    static final class Book {
        final List<Order> pending = new ArrayList<>(2000);
    }

    static final class Customer {
        final String country = new String("Z\u00fcrich \u6ce8".toCharArray());
        final int[] limits = {7, -8, 9};
        final Map<String, String> notes = new HashMap<>();
        final List<String> tags = new ArrayList<>(100);
    }

    static final class Window {
        final long[] pixels = new long[20_000];

        final class Listener implements Runnable {
            @Override
            public void run() {
                pixels[0]++;
            }
        }
    }

    static final class Session {
        final short[] state = new short[30_000];
    }

    static final class Mayfly {
    }

    public static final class Plugin {
        static final char[] TABLE = new char[40_000];
    }

    static final Book BOOK = new Book();
    static final WeakReference<Object> SHORT_CUT = new WeakReference<>(BOOK.pending);
    static final Customer[] CUSTOMERS = new Customer[500];
    static final ThreadLocal<Session> SESSION = new ThreadLocal<>();
    static final Mayfly[] MAYFLIES = new Mayfly[10_000];
    static SoftReference<float[]> softCache = new SoftReference<>(new float[50_000]);
    static Object[] left, right;
    static Runnable listener = new Window().new Listener();
    static Object plugin;

    static void order(int count) {
        for (int i = 0; i < count; i++) {
            BOOK.pending.add(new Order(BOOK.pending.size()));
        }
    }

    static void work(CountDownLatch holding) {
        double[] scratch = new double[60_000];
        SESSION.set(new Session());
        holding.countDown();
        while (scratch[0] == 0) {
            LockSupport.park();
        }
    }

    static void build() throws Exception {
        order(1000);
        for (int i = 0; i < CUSTOMERS.length; i++) {
            CUSTOMERS[i] = new Customer();
            CUSTOMERS[i].tags.add("new");
        }
        int[] shared = new int[70_000];
        left = new Object[] {shared};
        right = new Object[] {shared};
        URL[] path = {HeapShapes.class.getProtectionDomain().getCodeSource().getLocation()};
        try (URLClassLoader loader = new URLClassLoader(path, null)) {
            plugin = loader.loadClass("HeapShapes$Plugin").getConstructor().newInstance();
        }
        CountDownLatch holding = new CountDownLatch(1);
        Thread worker = new Thread(() -> work(holding), "worker");
        worker.setDaemon(true);
        worker.start();
        holding.await();
    }

    public static void main(String[] arguments) throws Exception {
        build();
        System.out.println("ready");
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; System.out.println("done")) {
            if (line.equals("order")) {
                order(500);
            } else if (line.equals("hatch")) {
                for (int i = 0; i < MAYFLIES.length; i++) {
                    MAYFLIES[i] = new Mayfly();
                }
                java.util.Arrays.fill(MAYFLIES, 1000, MAYFLIES.length, null);
            }
        }
    }
}
