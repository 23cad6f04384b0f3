package java.lang;

import java.util.concurrent.atomic.AtomicLongArray;

/** Stopwatches on methods and ranges of lines. A run carries its start, or 0 while it is outside the range. */
public final class JspikeRegions {
    /** Where the figures lie. Bucket n counts the runs of under 2^n nanoseconds that the one before does not. */
    private static final int ID = 0;
    private static final int COUNT = 1;
    private static final int TOTAL = 2;
    private static final int LONGEST = 3;
    private static final int BUCKETS = 4;
    private static final int LATEST = BUCKETS + 64;
    private static final int LATEST_KEPT = 1000;
    private static final int PLACES = 16;
    private static final long ORIGIN = System.nanoTime() - 1;

    private static final AtomicLongArray[] regions = new AtomicLongArray[PLACES];

    static {
        // First uses link VarHandles, which runs classes that may have hooks later.
        open(0);
        exit(enter() - 1, 0);
        close(0);
    }

    private JspikeRegions() {}

    public static long enter() {
        return System.nanoTime() - ORIGIN;
    }

    public static long enterLines(long start) {
        return start != 0 ? start : enter();
    }

    public static long leaveLines(long start, int id) {
        exit(start, id);
        return 0;
    }

    public static void exit(long start, int id) {
        if (start == 0) {
            return;
        }
        long duration = Math.max(enter() - start, 1);
        AtomicLongArray region = regions[id % PLACES];
        if (region == null || region.get(ID) != id) {
            return;
        }
        region.lazySet(LATEST + (int) (region.getAndAdd(COUNT, 1) % LATEST_KEPT), duration);
        region.getAndAdd(TOTAL, duration);
        region.getAndAdd(BUCKETS + 64 - Long.numberOfLeadingZeros(duration), 1);
        for (long longest = region.get(LONGEST); duration > longest; longest = region.get(LONGEST)) {
            region.compareAndSet(LONGEST, longest, duration);
        }
    }

    static void open(int id) {
        AtomicLongArray region = new AtomicLongArray(LATEST + LATEST_KEPT);
        region.set(ID, id);
        regions[id % PLACES] = region;
    }

    static void close(int id) {
        regions[id % PLACES] = null;
    }

    static long[] read(int id) {
        long[] figures = new long[LATEST + LATEST_KEPT];
        for (int i = 0; i < figures.length; i++) {
            figures[i] = regions[id % PLACES].get(i);
        }
        return figures;
    }
}
