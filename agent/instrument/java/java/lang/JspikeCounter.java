package java.lang;

import java.util.concurrent.atomic.AtomicLongArray;
import jdk.internal.vm.annotation.DontInline;

/** Counts calls by site: in each thread's own pages, or where that would take too much heap, in shared ones. */
public final class JspikeCounter {
    private static final int PAGE_BITS = 7;
    private static final int PAGE = 1 << PAGE_BITS;
    private static final int SHARED_BITS = 12;
    private static final int SHARED = 1 << SHARED_BITS;

    private static final AtomicLongArray[] shared = new AtomicLongArray[1 << 12];
    /** By site: what ended threads counted, and what has been reported. */
    private static long[] ended = {};
    private static long[] reported = {};

    static {
        // Its first use links a VarHandle, which runs classes that may have hooks later.
        new AtomicLongArray(1).getAndIncrement(0);
    }

    private JspikeCounter() {}

    @DontInline
    public static void count(int site) {
        JspikeTrack track = JspikeTrack.quick();
        if (track != null) {
            long[][] pages = track.pages;
            long[] page = site >> PAGE_BITS < pages.length ? pages[site >> PAGE_BITS] : null;
            if (page != null) {
                page[site & PAGE - 1]++;
                return;
            }
        }
        countSlowly(site);
    }

    @DontInline
    private static void countSlowly(int site) {
        try {
            long[] page = JspikeTrack.isVirtual(Thread.currentThread()) ? null : ownPage(site >> PAGE_BITS);
            if (page != null) {
                page[site & PAGE - 1]++;
            } else if (JspikeTrack.active) {
                sharedPage(site >> SHARED_BITS).getAndIncrement(site & SHARED - 1);
            }
        } catch (OutOfMemoryError full) {
            JspikeTrack.takeNoMore();
        }
    }

    private static long[] ownPage(int index) {
        JspikeTrack track = JspikeTrack.current();
        if (track == null) {
            return null;
        }
        if (index >= track.pages.length) {
            if (!track.reserve(8 * (index + 1 - track.pages.length), 0)) {
                return null;
            }
            long[][] pages = new long[index + 1][];
            System.arraycopy(track.pages, 0, pages, 0, track.pages.length);
            track.pages = pages;
        }
        if (track.pages[index] == null && track.reserve(8 * PAGE, 0)) {
            track.pages[index] = new long[PAGE];
        }
        return track.pages[index];
    }

    private static AtomicLongArray sharedPage(int index) {
        AtomicLongArray page = shared[index];
        if (page != null) {
            return page;
        }
        synchronized (shared) {
            return shared[index] != null ? shared[index] : (shared[index] = new AtomicLongArray(SHARED));
        }
    }

    static void reset() {
        synchronized (shared) {
            for (int i = 0; i < shared.length; i++) {
                shared[i] = null;
            }
        }
        ended = reported = new long[0];
    }

    private static long[] grown(long[] counts, int length) {
        if (length <= counts.length) {
            return counts;
        }
        long[] copy = new long[length];
        System.arraycopy(counts, 0, copy, 0, counts.length);
        return copy;
    }

    /** One round of adding up. Sites that are newer than the round wait for the next. */
    static final class Sum implements JspikeTrack.Visitor {
        private final long[] live;

        Sum(int sites) {
            live = new long[sites];
            ended = grown(ended, sites);
            reported = grown(reported, sites);
        }

        @Override
        public void visit(JspikeTrack track, boolean hasEnded) {
            long[][] pages = track.pages;
            if (hasEnded) {
                ended = grown(ended, pages.length * PAGE);
            }
            long[] sums = hasEnded ? ended : live;
            for (int index = 0; index < pages.length; index++) {
                long[] page = pages[index];
                for (int i = 0; page != null && i < PAGE && index * PAGE + i < sums.length; i++) {
                    sums[index * PAGE + i] += page[i];
                }
            }
        }

        /** By site, the calls since the last round. */
        long[] gains() {
            for (int site = 0; site < live.length; site++) {
                AtomicLongArray page = shared[site >> SHARED_BITS];
                long total = live[site] + ended[site] + (page == null ? 0 : page.get(site & SHARED - 1));
                live[site] = total - reported[site];
                reported[site] = total;
            }
            return live;
        }
    }
}
