package java.lang;

import java.util.concurrent.atomic.AtomicLong;
import jdk.internal.vm.annotation.ForceInline;

/**
 * What one thread has counted or traced. Only that thread writes to it, so hooks need no atomic operations.
 * Tracks belong to Java threads, which makes a virtual thread's change of carrier harmless.
 */
final class JspikeTrack {
    private static final int TRACK_BYTES = 256;
    private static final int BUCKETS = 1 << 16;
    private static final long[][] NO_PAGES = {};
    /** Chains by thread id. Changed only under its lock. */
    private static final JspikeTrack[] buckets = new JspikeTrack[BUCKETS];
    /** How many bytes of the application's heap may still be taken. */
    private static final AtomicLong room = new AtomicLong();
    static volatile boolean active;

    final Thread owner;
    /** The recorder's id of the thread, 0 if it has none, or -1 for one of the agent's own. */
    final long recorderId;
    private JspikeTrack next;
    private long bytes;

    /** Call counts by site; see JspikeCounter. */
    long[][] pages = NO_PAGES;
    /** The call tree; see JspikeTracer. Its table is here too, which saves the hooks a load. */
    JspikeTracer.Tree tree;
    JspikeTracer.Node[] table = { null };
    int cursor;

    private JspikeTrack(Thread owner) {
        this.owner = owner;
        recorderId = isVirtual(owner) ? 0 : currentRecorderId();
    }

    private static native long currentRecorderId();

    /** Reads Thread.tid itself, as a subclass may override getId(). */
    private static final class Ids {
        static final boolean JDK_8 = find("jdk.internal.misc.Unsafe") == null;
        static final Class<?> VIRTUAL = find("java.lang.BaseVirtualThread");
        static final long OFFSET;

        static {
            try {
                java.lang.reflect.Field id = Thread.class.getDeclaredField("tid");
                OFFSET = JDK_8 ? sun.misc.Unsafe.getUnsafe().objectFieldOffset(id)
                               : jdk.internal.misc.Unsafe.getUnsafe().objectFieldOffset(id);
            } catch (NoSuchFieldException absent) {
                throw new IllegalStateException(absent);
            }
        }

        static Class<?> find(String name) {
            try {
                return Class.forName(name, false, null);
            } catch (ClassNotFoundException absent) {
                return null;
            }
        }
    }

    @ForceInline
    static long idOf(Thread thread) {
        return Ids.JDK_8 ? sun.misc.Unsafe.getUnsafe().getLong(thread, Ids.OFFSET)
                         : jdk.internal.misc.Unsafe.getUnsafe().getLong(thread, Ids.OFFSET);
    }

    static boolean isVirtual(Thread thread) {
        return Ids.VIRTUAL != null && Ids.VIRTUAL.isInstance(thread);
    }

    /** The calling thread's track if it heads its chain, as it nearly always does. Else null. */
    @ForceInline
    static JspikeTrack quick() {
        Thread thread = Thread.currentThread();
        JspikeTrack track = buckets[(int) idOf(thread) & BUCKETS - 1];
        return track != null && track.owner == thread ? track : null;
    }

    /** The calling thread's track, or null. */
    static JspikeTrack existing() {
        Thread thread = Thread.currentThread();
        JspikeTrack track = buckets[(int) idOf(thread) & BUCKETS - 1];
        while (track != null && track.owner != thread) {
            track = track.next;
        }
        return track;
    }

    /** The calling thread's track, made if need be. Null if nothing is being recorded. */
    static JspikeTrack current() {
        JspikeTrack track = existing();
        return track != null || !active ? track : add(new JspikeTrack(Thread.currentThread()));
    }

    private static JspikeTrack add(JspikeTrack track) {
        int bucket = (int) idOf(track.owner) & BUCKETS - 1;
        synchronized (buckets) {
            if (!active) {
                return null;
            }
            track.bytes = TRACK_BYTES;
            room.addAndGet(-TRACK_BYTES);
            track.next = buckets[bucket];
            buckets[bucket] = track;
            return track;
        }
    }

    /** Whether the track may take so much more of the heap, and leave `spare` bytes of the budget. */
    boolean reserve(int wanted, long spare) {
        if (room.get() < wanted + spare) {
            return false;
        }
        room.addAndGet(-wanted);
        bytes += wanted;
        return true;
    }

    /** After an OutOfMemoryError: every further try would cost the application a full collection. */
    static void takeNoMore() {
        room.set(Long.MIN_VALUE / 2);
    }

    void forget() {
        int bucket = (int) idOf(owner) & BUCKETS - 1;
        synchronized (buckets) {
            forget(bucket);
        }
    }

    /** Leaves `next` as it is, for threads that are passing through. */
    private void forget(int bucket) {
        if (buckets[bucket] == this) {
            buckets[bucket] = next;
        }
        for (JspikeTrack track = buckets[bucket]; track != null; track = track.next) {
            if (track.next == this) {
                track.next = next;
            }
        }
        room.addAndGet(bytes);
    }

    interface Visitor {
        void visit(JspikeTrack track, boolean ended);
    }

    /** Shows it every track. That of a thread which has ended is shown for the last time. */
    static void visitAll(Visitor visitor) {
        for (int bucket = 0; bucket < BUCKETS; bucket++) {
            for (JspikeTrack track = buckets[bucket]; track != null; track = track.next) {
                boolean ended = !track.owner.isAlive();
                if (track.recorderId >= 0) {
                    visitor.visit(track, ended);
                }
                if (ended) {
                    synchronized (buckets) {
                        track.forget(bucket);
                    }
                }
            }
        }
    }

    /** Drops all tracks. Calls under way keep theirs, and end there unseen. No bytes means no recording. */
    static void reset(long allowedBytes) {
        synchronized (buckets) {
            for (int bucket = 0; bucket < BUCKETS; bucket++) {
                buckets[bucket] = null;
            }
            room.set(allowedBytes);
            active = allowedBytes > 0;
        }
    }
}
