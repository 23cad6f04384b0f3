package java.lang;

import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;

/**
 * Keeps a call tree for each thread. Every call is counted. Reading the clock costs ten times as much, so once a
 * path has proved short and frequent only a random few of its calls are timed, each standing for those before it.
 * The quick paths store no reference, which would cost a collector's barrier.
 */
public final class JspikeTracer {
    /** A site's lowest bit marks a constructor without handlers. The rest is its method. */
    static final int PLAIN_CONSTRUCTOR = 1;
    private static final int NODE_BYTES = 160;
    private static final int DEPTH_LIMIT = 2048;
    private static final int LONGEST_GAP = 63;
    /** A call that takes so many times the limit of a short one is no sample of the usual kind. */
    private static final int OUTLIER = 25;
    /** After one, every call is timed for a while: one call for each so many of its nanoseconds. */
    private static final int OUTLIER_NANOS_PER_CALL = 256;
    /** Makes every reading of a clock larger than any sum of durations. */
    private static final long BIAS = 1L << 61;
    private static final long ORIGIN = System.nanoTime();

    /** The settings, for trees to come. */
    static boolean cpuTime;
    static long frequentCalls;
    static long shortNanos;

    private JspikeTracer() {}

    static native int currentCpuClock();

    /** Negative once the clock's thread has ended. */
    static native long readCpuClock(int clock);

    /** One path of calls. It is on its thread's stack at most once. */
    static final class Node {
        final JspikeTrack track;
        int parentId;
        final int site;
        int id;
        /** Calls to let pass before one is timed. */
        int skip;
        long count;
        /** The timed calls' durations, less the start of one that is under way, which makes it negative. One
         * field, so that another thread reads both at once. */
        long time;

        long start;
        long timed;
        /** The estimate for the calls that were not timed. */
        long guessed;
        /** How many calls `skip` began with. 0 while all are timed. */
        int gap;
        int depth;
        /** Calls to time before it may count as short again. */
        long probation;
        /** Calls below it that found no room in the tree. */
        long spilled;

        long reportedCount;
        long reportedMicros;

        Node(JspikeTrack track, int parentId, int site) {
            this.track = track;
            this.parentId = parentId;
            this.site = site;
        }
    }

    static final class Tree {
        /** A parent comes before its children. The first is the root, which is no call. */
        Node[] nodes = new Node[4];
        volatile int size = 1;
        /** 0 for the wall clock. */
        final int cpuClock;
        long frequent = frequentCalls;
        long shortLimit = shortNanos;
        int random = (int) System.nanoTime() | 1;
        /** What the outermost call that found no room carries. */
        Node escape;

        Tree(JspikeTrack track) {
            // A virtual thread has no CPU clock of its own.
            cpuClock = cpuTime && !JspikeTrack.isVirtual(track.owner) ? currentCpuClock() : 0;
            nodes[0] = new Node(track, 0, 0);
        }

        long now() {
            return BIAS + (cpuClock == 0 ? System.nanoTime() - ORIGIN : readCpuClock(cpuClock));
        }
    }

    @ForceInline
    private static int hash(int parentId, int site) {
        int mixed = parentId * 0x9e3779b1 + site * 0x85ebca6b;
        return mixed ^ mixed >>> 15;
    }

    @ForceInline
    public static Object enter(int site) {
        JspikeTrack track = JspikeTrack.quick();
        if (track != null) {
            int cursor = track.cursor;
            Node[] table = track.table;
            Node node = table[hash(cursor, site) & table.length - 1];
            if (node != null && node.parentId == cursor && node.site == site && node.skip > 0) {
                node.skip--;
                node.count++;
                track.cursor = node.id;
                return node;
            }
        }
        return enterSlowly(site);
    }

    /** For a method that is measured only under a root. */
    @ForceInline
    public static Object enterIfUnderRoot(int site) {
        JspikeTrack track = JspikeTrack.quick();
        return (track != null ? track.cursor != 0 : isUnderRoot()) ? enter(site) : null;
    }

    @DontInline
    private static boolean isUnderRoot() {
        JspikeTrack track = JspikeTrack.existing();
        return track != null && track.cursor != 0;
    }

    @ForceInline
    public static void exit(Object carried) {
        Node node = (Node) carried;
        if (node == null) {
            return;
        }
        JspikeTrack track = node.track;
        if (node.time >= 0 && track.cursor == node.id) {
            track.cursor = node.parentId;
        } else {
            exitSlowly(node);
        }
    }

    /** A constructor cannot see its super(...) throw, so the one that threw ends its callers too. */
    public static void exitThrowingConstructor(Object carried) {
        for (Node node = (Node) carried; node != null; ) {
            exitSlowly(node);
            Node parent = node.track.tree.nodes[node.parentId];
            node = (parent.site & PLAIN_CONSTRUCTOR) != 0 ? parent : null;
        }
    }

    /** Ends the calls that an exception left without their exit, as one from super(...) or a full stack does. */
    public static void caught(Object carried) {
        Node node = (Node) carried;
        if (node != null && node.track.cursor != node.id) {
            unwindTo(node);
        }
    }

    @DontInline
    private static Node enterSlowly(int site) {
        try {
            JspikeTrack track = JspikeTrack.current();
            if (track == null) {
                return null;
            }
            if (track.tree == null) {
                track.tree = new Tree(track);
            }
            Node node = track.cursor < 0 ? null : child(track, site);
            if (node == null) {
                return spill(track, site);
            }
            if (node.skip > 0) {
                node.skip--;
            } else {
                long now = track.tree.now();
                node.start = now;
                node.time -= now;
                node.timed++;
            }
            node.count++;
            track.cursor = node.id;
            return node;
        } catch (OutOfMemoryError full) {
            JspikeTrack.takeNoMore();
            return null;
        }
    }

    /** Where the node is, or else where it would go. */
    private static int slot(Node[] table, int parentId, int site) {
        for (int slot = hash(parentId, site); ; slot++) {
            Node node = table[slot & table.length - 1];
            if (node == null || node.parentId == parentId && node.site == site) {
                return slot & table.length - 1;
            }
        }
    }

    private static Node child(JspikeTrack track, int site) {
        Node node = track.table[slot(track.table, track.cursor, site)];
        return node != null ? node : addChild(track, site);
    }

    @DontInline
    private static Node addChild(JspikeTrack track, int site) {
        Tree tree = track.tree;
        int depth = tree.nodes[track.cursor].depth + 1;
        if (depth > DEPTH_LIMIT || !track.reserve(NODE_BYTES) && track.recorderId >= 0) {
            return null;
        }
        int size = tree.size;
        if (size == tree.nodes.length) {
            Node[] nodes = new Node[2 * size];
            System.arraycopy(tree.nodes, 0, nodes, 0, size);
            tree.nodes = nodes;
        }
        if (3 * size > track.table.length) {
            Node[] table = new Node[Math.max(16, 2 * track.table.length)];
            for (int id = 1; id < size; id++) {
                table[slot(table, tree.nodes[id].parentId, tree.nodes[id].site)] = tree.nodes[id];
            }
            track.table = table;
        }
        Node node = new Node(track, track.cursor, site);
        node.id = size;
        node.depth = depth;
        node.probation = tree.frequent;
        track.table[slot(track.table, node.parentId, site)] = node;
        tree.nodes[size] = node;
        tree.size = size + 1;
        return node;
    }

    /** A call that finds no room is only counted, as are all under it. Meanwhile the cursor is inverted. */
    private static Node spill(JspikeTrack track, int site) {
        Tree tree = track.tree;
        int cursor = track.cursor;
        JspikeCounter.count(site >> 1);
        tree.nodes[cursor < 0 ? ~cursor : cursor].spilled++;
        if (cursor < 0) {
            return null;
        }
        if (tree.escape == null) {
            tree.escape = new Node(track, 0, 0);
        }
        tree.escape.parentId = cursor;
        track.cursor = tree.escape.id = ~cursor;
        return tree.escape;
    }

    @DontInline
    private static void exitSlowly(Node node) {
        if (node.track.cursor != node.id) {
            unwindTo(node);
        }
        if (node.time < 0) {
            stopClock(node.track.tree, node);
        }
        node.track.cursor = node.parentId;
    }

    @DontInline
    private static void unwindTo(Node node) {
        Tree tree = node.track.tree;
        int cursor = node.track.cursor;
        for (int id = cursor < 0 ? ~cursor : cursor; id > node.id && node != tree.escape; ) {
            Node inner = tree.nodes[id];
            if (inner.time < 0) {
                stopClock(tree, inner);
            }
            id = inner.parentId;
        }
        node.track.cursor = node.id;
    }

    private static void stopClock(Tree tree, Node node) {
        long now = tree.now();
        long duration = now - node.start;
        node.time += now;
        if (duration > OUTLIER * tree.shortLimit) {
            timeAllCalls(tree, node, duration);
            return;
        }
        node.guessed += duration * node.gap;
        if (node.gap > 0 || --node.probation <= 0 && node.time + node.guessed < node.count * tree.shortLimit) {
            tree.random = tree.random * 1664525 + 1013904223;
            node.skip = node.gap = 1 + (tree.random >>> 8) % LONGEST_GAP;
        }
    }

    /** Callers that were not being timed took at least as long. */
    @DontInline
    private static void timeAllCalls(Tree tree, Node node, long duration) {
        for (;;) {
            node.skip = node.gap = 0;
            node.probation = Math.max(node.probation, duration / OUTLIER_NANOS_PER_CALL);
            node = tree.nodes[node.parentId];
            if (node.id == 0 || node.time < 0) {
                return;
            }
            node.time += duration;
        }
    }
}
