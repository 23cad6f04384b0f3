package java.lang;

import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;

/**
 * Keeps a call tree for each thread. Every call is counted. Reading the clock costs ten times as much, so once a
 * path has proved short and frequent only a random few of its calls are timed, each standing for those before it.
 * The quick paths store no reference, which would cost a collector's barrier.
 *
 * <p>A large program has more paths than any budget holds. Calls that find no room for a path are kept by caller
 * and callee alone, which still gives each method's count and own time.
 */
public final class JspikeTracer {
    /** A site's lowest bit marks a constructor without handlers. The rest is its method. */
    private static final int PLAIN_CONSTRUCTOR = 1;
    private static final int NODE_BYTES = 144;
    private static final int DEPTH_LIMIT = 2048;
    private static final int LONGEST_GAP = 127;
    /** A call that takes so many times the limit of a short one is no sample of the usual kind. */
    private static final int OUTLIER = 25;
    /** After one, every call is timed for a while: one call for each so many of its nanoseconds. */
    private static final int OUTLIER_NANOS_PER_CALL = 256;
    private static final int OPEN_BITS = 12;
    private static final int MOST_OPEN = (1 << OPEN_BITS) - 1;

    /** The settings, for trees to come. */
    static boolean cpuTime;
    static long frequentCalls;
    static long shortNanos;
    static int truncatedSite;
    /** The part of the budget that paths must leave. */
    static long bytesForEdges;

    private JspikeTracer() {}

    static native int currentCpuClock();

    /** Negative once the clock's thread has ended. */
    static native long readCpuClock(int clock);

    /**
     * One of three things. A path is the calls of a method through one chain of callers. A method is all its calls
     * that have no path; it counts nothing itself. An edge is the calls that lead from a path or method to a method.
     */
    static final class Node {
        final JspikeTrack track;
        final int parentId;
        final int site;
        /** The cursor during its calls: its own index, or for an edge, its method's. */
        int id;
        /** Calls to let pass before one is timed. */
        int skip;
        long count;

        int index;
        /** Of a path; the others are past the limit. */
        int depth;
        /** The low bits count the timed calls under way. Above them is the sum of ends less the sum of starts.
         * It is one field so that another thread reads both at once. */
        long time;
        long timed;
        /** The estimate for the calls that were not timed. */
        long guessed;
        /** How many calls `skip` began with. 0 while all are timed. */
        int gap;
        /** Calls to time before it may count as short again. */
        long probation;

        long reportedCount;
        long reportedMicros;

        Node(JspikeTrack track, int parentId, int site) {
            this.track = track;
            this.parentId = parentId;
            this.site = site;
        }

        boolean isPath() {
            return depth <= DEPTH_LIMIT;
        }

        boolean isEdge() {
            return id != index;
        }

        static boolean isOpen(long time) {
            return (time & MOST_OPEN) != 0;
        }

        /** The timed calls' durations, up to `now` for those under way. */
        static long elapsed(long time, long now) {
            return time + (time & MOST_OPEN) * (now << OPEN_BITS) >>> OPEN_BITS;
        }
    }

    /** What a timed call carries, in place of its node. */
    static final class Timer {
        final JspikeTrack track;
        final int level;
        int node;
        int gap;
        long start;

        Timer(JspikeTrack track, int level) {
            this.track = track;
            this.level = level;
        }
    }

    static final class Tree {
        /** A parent comes before its children. The first is the root, which is no call. */
        Node[] nodes = new Node[4];
        volatile int size = 1;
        /** The parent of the methods, once there are any. */
        int truncated;
        /** A stack, of which the first `open` are running. */
        Timer[] timers = new Timer[4];
        int open;
        long lastStart;
        /** 0 for the wall clock. */
        final int cpuClock;
        final long frequent = frequentCalls;
        long shortLimit = shortNanos;
        int random = (int) System.nanoTime();

        Tree(JspikeTrack track) {
            // A virtual thread has no CPU clock of its own.
            cpuClock = cpuTime && !JspikeTrack.isVirtual(track.owner) ? currentCpuClock() : 0;
            nodes[0] = new Node(track, 0, 0);
        }

        long now() {
            return cpuClock == 0 ? System.nanoTime() : readCpuClock(cpuClock);
        }
    }

    @ForceInline
    private static int hash(int parentId, int site) {
        int mixed = parentId * 0x9e3779b1 + site * 0x85ebca6b;
        return mixed ^ mixed >>> 15;
    }

    /** Inlined hooks are a little quicker in a small loop, but in a large program they swamp the JIT. */
    @DontInline
    public static Object enter(int site) {
        JspikeTrack track = JspikeTrack.quick();
        Node node = track == null ? null : find(track, track.cursor, site);
        if (node == null || node.skip == 0) {
            return enterSlowly(site, node);
        }
        node.skip--;
        node.count++;
        track.cursor = node.id;
        return node;
    }

    /** For a method that is measured only under a root. */
    @DontInline
    public static Object enterIfUnderRoot(int site) {
        JspikeTrack track = JspikeTrack.quick();
        return (track != null ? track.cursor != 0 : isUnderRoot()) ? enter(site) : null;
    }

    @DontInline
    private static boolean isUnderRoot() {
        JspikeTrack track = JspikeTrack.existing();
        return track != null && track.cursor != 0;
    }

    @DontInline
    public static void exit(Object carried) {
        if (carried instanceof Node) {
            Node node = (Node) carried;
            if (node.track.cursor == node.id) {
                node.track.cursor = node.parentId;
                return;
            }
        }
        if (carried != null) {
            exitSlowly(carried);
        }
    }

    /** A constructor cannot see its super(...) throw, so the one that threw ends its callers too. */
    @DontInline
    public static void exitThrowingConstructor(Object carried) {
        if (carried == null) {
            return;
        }
        JspikeTrack track = exitSlowly(carried);
        Node caller = track.tree.nodes[track.cursor];
        while (caller.isPath() && (caller.site & PLAIN_CONSTRUCTOR) != 0) {
            caller = track.tree.nodes[caller.parentId];
            unwindTo(caller);
        }
    }

    /** Ends the calls that an exception left without their exit, as one from super(...) or a full stack does. */
    @DontInline
    public static void caught(Object carried) {
        if (carried instanceof Timer) {
            Timer timer = (Timer) carried;
            stopTimers(timer.track.tree, timer.level + 1);
            timer.track.cursor = timer.track.tree.nodes[timer.node].id;
        } else if (carried != null) {
            unwindTo((Node) carried);
        }
    }

    /** `node` is null if it has yet to be found. */
    @DontInline
    private static Object enterSlowly(int site, Node node) {
        try {
            JspikeTrack track = node != null ? node.track : JspikeTrack.current();
            if (track == null) {
                return null;
            }
            if (track.tree == null) {
                track.tree = new Tree(track);
            }
            node = node != null ? node : find(track, track.cursor, site);
            if (node == null && (node = addChild(track, site)) == null) {
                JspikeCounter.count(site >> 1);
                return null;
            }
            Object carried = node;
            if (node.skip > 0) {
                node.skip--;
            } else if (track.tree.open < MOST_OPEN) {
                carried = startTimer(track, node);
            }
            node.count++;
            track.cursor = node.id;
            return carried;
        } catch (OutOfMemoryError full) {
            JspikeTrack.takeNoMore();
            return null;
        }
    }

    /** Where the node is, or else where it would go. */
    @ForceInline
    private static int slot(Node[] table, int parentId, int site) {
        for (int slot = hash(parentId, site) & table.length - 1; ; slot = slot + 1 & table.length - 1) {
            Node node = table[slot];
            if (node == null || node.parentId == parentId && node.site == site) {
                return slot;
            }
        }
    }

    @ForceInline
    private static Node find(JspikeTrack track, int parentId, int site) {
        return track.table[slot(track.table, parentId, site)];
    }

    /** Null if there is no room even for an edge. */
    @DontInline
    private static Node addChild(JspikeTrack track, int site) {
        Tree tree = track.tree;
        int depth = tree.nodes[track.cursor].depth + 1;
        // Calibration runs on the agent's own threads, and must find room.
        if (track.recorderId < 0 && tree.size < 3 || depth <= DEPTH_LIMIT && track.reserve(NODE_BYTES, bytesForEdges)) {
            return add(track, track.cursor, site, depth, 0);
        }
        Node method = tree.truncated == 0 ? null : find(track, tree.truncated, site);
        if (!track.reserve(NODE_BYTES * (method == null ? 2 : 1), 0)) {
            return null;
        }
        if (tree.truncated == 0) {
            tree.truncated = add(track, 0, truncatedSite << 1, 1, 0).id;
        }
        if (method == null) {
            method = add(track, tree.truncated, site, DEPTH_LIMIT + 1, 0);
        }
        return add(track, track.cursor, site, DEPTH_LIMIT + 1, method.id);
    }

    /** `method` is 0 for all but an edge. */
    private static Node add(JspikeTrack track, int parentId, int site, int depth, int method) {
        Tree tree = track.tree;
        int size = tree.size;
        if (size == tree.nodes.length) {
            Node[] nodes = new Node[2 * size];
            System.arraycopy(tree.nodes, 0, nodes, 0, size);
            tree.nodes = nodes;
        }
        if (3 * size > track.table.length) {
            Node[] table = new Node[Math.max(16, 2 * track.table.length)];
            for (int i = 1; i < size; i++) {
                table[slot(table, tree.nodes[i].parentId, tree.nodes[i].site)] = tree.nodes[i];
            }
            track.table = table;
        }
        Node node = new Node(track, parentId, site);
        node.index = size;
        node.id = method != 0 ? method : size;
        node.depth = depth;
        node.probation = tree.frequent;
        track.table[slot(track.table, parentId, site)] = node;
        tree.nodes[size] = node;
        tree.size = size + 1;
        return node;
    }

    private static Timer startTimer(JspikeTrack track, Node node) {
        Tree tree = track.tree;
        if (tree.open == tree.timers.length) {
            Timer[] timers = new Timer[2 * tree.open];
            System.arraycopy(tree.timers, 0, timers, 0, tree.open);
            tree.timers = timers;
        }
        Timer timer = tree.timers[tree.open];
        if (timer == null) {
            timer = tree.timers[tree.open] = new Timer(track, tree.open);
        }
        timer.node = node.index;
        timer.gap = node.gap;
        long now = tree.lastStart = timer.start = tree.now();
        node.gap = 0;
        node.time += 1 - (now << OPEN_BITS);
        node.timed++;
        tree.open++;
        return timer;
    }

    @DontInline
    private static JspikeTrack exitSlowly(Object carried) {
        Node node;
        if (carried instanceof Timer) {
            Timer timer = (Timer) carried;
            stopTimers(timer.track.tree, timer.level);
            node = timer.track.tree.nodes[timer.node];
        } else {
            node = (Node) carried;
            unwindTo(node);
        }
        node.track.cursor = node.parentId;
        return node.track;
    }

    /** Under an edge, which timers are whose is not known; those left over stop with the next timed caller's. */
    private static void unwindTo(Node node) {
        Tree tree = node.track.tree;
        int level = tree.open;
        for (; node.isPath() && level > 0; level--) {
            Node timed = tree.nodes[tree.timers[level - 1].node];
            if (timed.isPath() && timed.index <= node.index) {
                break;
            }
        }
        stopTimers(tree, level);
        node.track.cursor = node.id;
    }

    private static void stopTimers(Tree tree, int level) {
        while (tree.open > level) {
            long now = tree.now();
            Timer timer = tree.timers[--tree.open];
            Node node = tree.nodes[timer.node];
            long duration = now - timer.start;
            node.time += (now << OPEN_BITS) - 1;
            if (duration > OUTLIER * tree.shortLimit) {
                timeAllCalls(tree, node, duration);
                continue;
            }
            node.guessed += duration * timer.gap;
            if (node.skip == 0 && (timer.gap > 0 || --node.probation <= 0
                    && Node.elapsed(node.time, now) + node.guessed < node.count * tree.shortLimit)) {
                tree.random = tree.random * 1664525 + 1013904223;
                node.skip = node.gap = 1 + (tree.random >>> 8) % LONGEST_GAP;
            }
        }
    }

    /** Callers that were not being timed took at least as long. */
    @DontInline
    private static void timeAllCalls(Tree tree, Node node, long duration) {
        for (;;) {
            node.skip = node.gap = 0;
            node.probation = Math.max(node.probation, duration / OUTLIER_NANOS_PER_CALL);
            node = tree.nodes[node.parentId];
            if (node.id == 0 || !node.isPath() || Node.isOpen(node.time)) {
                return;
            }
            node.time += duration << OPEN_BITS;
        }
    }
}
