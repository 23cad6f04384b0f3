import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;

/**
 * A bounded cache of 4 MB that turns over every two seconds, a table that fills once, garbage, and with the
 * argument "leak" 50 KB/s into a static map. With "local", a list that only a running method holds leaks too.
 */
public class Leaky {
    static final int TICK_MILLIS = 20;

    static final class Audit {
        static final Map<Integer, byte[]> trail = new HashMap<>();

        static void remember(int tick) {
            trail.put(tick, new byte[1008]);
        }
    }

    static final class Pages {
        static final Map<Integer, byte[]> cache = new LinkedHashMap<Integer, byte[]>() {
            @Override
            protected boolean removeEldestEntry(Map.Entry<Integer, byte[]> eldest) {
                return size() > 1000;
            }
        };

        static void store(int key) {
            cache.put(key, new byte[4080]);
        }
    }

    static final Object[] table = new Object[1000];
    static volatile Object sink;

    static void hoard(List<long[]> list) {
        list.add(new long[62]);
    }

    public static void main(String[] arguments) throws Exception {
        List<String> faults = java.util.Arrays.asList(arguments);
        List<long[]> hoard = new LinkedList<>();
        System.out.println("ready");
        long start = System.nanoTime();
        for (int tick = 0; ; tick++) {
            if (faults.contains("leak")) {
                Audit.remember(tick);
            }
            if (faults.contains("local")) {
                hoard(hoard);
            }
            for (int i = 0; i < 10; i++) {
                Pages.store(tick * 10 + i);
                if (tick * 10 + i < table.length) {
                    table[tick * 10 + i] = new int[1000];
                }
                sink = new char[10000];
            }
            Thread.sleep(Math.max((tick + 1L) * TICK_MILLIS - (System.nanoTime() - start) / 1000000, 0));
        }
    }
}
