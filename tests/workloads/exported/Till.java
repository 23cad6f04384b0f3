package exported;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;

/**
 * Has something for each export and query. Prints "ready", then "done" after each line of its input.
 *
 * <pre>
 * work MILLIS   uses that much CPU time, three quarters in price and the rest in tax
 * odd           uses some on threads whose names are awkward
 * allocate      keeps 1,000 receipts and drops 3,000
 * fail          throws and catches 50 exceptions
 * </pre>
 */
public final class Till {
    private static final String[] ODD_NAMES = {
        "a;b \"c\", 'd' \\e\nf \u6ce8\u6587", "</script><!--<script><img src=x onerror=\"document.title='ran'\">", "=1+2",
    };
    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    private static final Receipt[] KEPT = new Receipt[1000];
    static volatile Object sink;
    static volatile long sum;

    static final class Receipt {
        long amount;
    }

    public static void main(String[] args) throws Exception {
        System.out.println("ready");
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        for (String line; (line = input.readLine()) != null; System.out.println("done")) {
            if (line.equals("odd")) {
                for (String name : ODD_NAMES) {
                    Thread thread = new Thread(() -> burn(80), name);
                    thread.start();
                    thread.join();
                }
            } else if (line.equals("allocate")) {
                keep();
                drop();
            } else if (line.equals("fail")) {
                decline();
            } else {
                long millis = Long.parseLong(line.split(" ")[1]);
                price(millis * 3 / 4);
                tax(millis / 4);
            }
        }
    }

    private static void price(long millis) {
        burn(millis);
    }

    private static void tax(long millis) {
        burn(millis);
    }

    private static void burn(long millis) {
        long end = THREADS.getCurrentThreadCpuTime() + millis * 1_000_000;
        while (THREADS.getCurrentThreadCpuTime() < end) {
            for (int i = 0; i < 200_000; i++) {
                sum += i;
            }
        }
    }

    private static void keep() {
        for (int i = 0; i < KEPT.length; i++) {
            KEPT[i] = new Receipt();
        }
    }

    private static void drop() {
        for (int i = 0; i < 3000; i++) {
            sink = new Receipt();
        }
        sink = null;
    }

    private static void decline() {
        for (int i = 0; i < 50; i++) {
            try {
                throw new ArithmeticException("declined");
            } catch (ArithmeticException e) {
                sum++;
            }
        }
    }
}
