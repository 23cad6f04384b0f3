import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.SynchronousQueue;

/** Allocates known amounts, on a thread that was running before anything was recorded. */
public class Allocator {
    static final int ARRAY_HEADER = 16;

    static final class Kept {
        long value;
    }

    static final class Dropped {
        long value;
    }

    static final List<Kept> kept = new ArrayList<>(1000000);
    static volatile Object sink;

    static void small(int arrays) {
        for (int i = 0; i < arrays; i++) {
            sink = new byte[1024 - ARRAY_HEADER];
        }
    }

    static void large() {
        sink = new byte[256 * 1024 - ARRAY_HEADER];
    }

    static void keep(int count) {
        for (int i = 0; i < count; i++) {
            kept.add(new Kept());
        }
    }

    static void drop(int count) {
        for (int i = 0; i < count; i++) {
            sink = new Dropped();
        }
        sink = null;
    }

    static void obey(String verb, int count) {
        if (verb.equals("arrays")) {
            for (int i = 0; i < count; i++) {
                small(256);
                large();
            }
        } else if (verb.equals("keep")) {
            keep(count);
        } else if (verb.equals("drop")) {
            drop(count);
        } else if (verb.equals("release")) {
            kept.clear();
        } else if (verb.equals("gc")) {
            System.gc();
        }
    }

    public static void main(String[] arguments) throws Exception {
        SynchronousQueue<String[]> orders = new SynchronousQueue<>();
        Thread worker = new Thread(() -> {
            try {
                drop(1);
                System.out.println("ready");
                while (true) {
                    String[] order = orders.take();
                    obey(order[0], order.length > 1 ? Integer.parseInt(order[1]) : 0);
                    System.out.println("done");
                }
            } catch (InterruptedException e) {
                throw new IllegalStateException(e);
            }
        }, "allocator");
        worker.setDaemon(true);
        worker.start();
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; ) {
            orders.put(line.split(" "));
        }
    }
}
