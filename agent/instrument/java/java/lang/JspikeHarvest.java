package java.lang;

import jdk.internal.vm.annotation.DontInline;

/** Hands the agent what tracing and counting have gained, corrected for the hooks' cost. One thread at a time. */
final class JspikeHarvest implements JspikeTrack.Visitor {
    private static final int WALL = 0;
    private static final int CPU = 1;
    private static final Costs[] costs = { new Costs(), new Costs() };

    private final JspikeCounter.Sum counts;
    /** By node. `links` has the parent and the method, and `gains` the calls and the microseconds. */
    private int[] links = {};
    private long[] gains;
    private double[] measured;
    private double[] guessed;
    private double[] childrenMeasured;
    private double[] childrenGuessed;

    private JspikeHarvest(int sites) {
        counts = new JspikeCounter.Sum(sites);
    }

    private static native void writeTree(String thread, long recorderId, long javaId, boolean virtual,
                                         boolean ended, int[] links, long[] gains, int size);

    /** In nanoseconds: what a call costs its caller, and how much of that lies between its clock readings. */
    private static final class Costs {
        double timed;
        double timedWithin = Double.MAX_VALUE;
        double untimed;
        double sampleWithin = Double.MAX_VALUE;
        /** The least that a call has taken in all: without hooks, always timed, and seldom timed. */
        double bareRun = Double.MAX_VALUE;
        double timedRun = Double.MAX_VALUE;
        double sampledRun = Double.MAX_VALUE;
    }

    /** No bytes means the default. */
    static void begin(long bytes, boolean cpuTime, long frequentCalls, long shortNanos, int truncatedSite) {
        long budget = bytes > 0 ? bytes : Math.min(Runtime.getRuntime().maxMemory() / 16, 64 << 20);
        JspikeTracer.cpuTime = cpuTime;
        JspikeTracer.frequentCalls = frequentCalls;
        JspikeTracer.shortNanos = shortNanos;
        JspikeTracer.truncatedSite = truncatedSite;
        JspikeTracer.bytesForEdges = budget / 2;
        JspikeCounter.reset();
        JspikeTrack.reset(budget);
    }

    static void end() {
        JspikeTrack.reset(0);
        JspikeCounter.reset();
    }

    /** Writes the trees, and returns the calls by site that were only counted. */
    static long[] collect(int sites) {
        JspikeHarvest harvest = new JspikeHarvest(sites);
        JspikeTrack.visitAll(harvest);
        return harvest.counts.gains();
    }

    @Override
    public void visit(JspikeTrack track, boolean ended) {
        counts.visit(track, ended);
        JspikeTracer.Tree tree = track.tree;
        if (tree == null) {
            return;
        }
        int size = tree.size;
        JspikeTracer.Node[] nodes = tree.nodes;
        makeRoom(size);
        Costs cost = costs[tree.cpuClock == 0 ? WALL : CPU];
        read(tree, nodes, size, cost);
        sumChildren(nodes, size);
        if (findGains(nodes, size)) {
            Thread thread = track.owner;
            writeTree(thread.getName(), track.recorderId, JspikeTrack.idOf(thread), JspikeTrack.isVirtual(thread),
                      ended, links, gains, size);
        }
    }

    private void makeRoom(int size) {
        if (2 * size > links.length) {
            links = new int[2 * size];
            gains = new long[2 * size];
            measured = new double[size];
            guessed = new double[size];
            childrenMeasured = new double[size];
            childrenGuessed = new double[size];
        }
    }

    /** Parents are read first, so while the thread runs on, their own time can only come out short for now. */
    private void read(JspikeTracer.Tree tree, JspikeTracer.Node[] nodes, int size, Costs cost) {
        for (int i = 0; i < size; i++) {
            JspikeTracer.Node node = nodes[i];
            long time = node.time;
            long now = JspikeTracer.Node.isOpen(time) ? Math.max(tree.now(), tree.lastStart) : 0;
            long untimed = Math.max(0, node.count - node.timed);
            gains[2 * i] = node.count;
            measured[i] = Math.max(0, JspikeTracer.Node.elapsed(time, now) - node.timed * cost.timedWithin);
            guessed[i] = Math.max(0, node.guessed - untimed * cost.sampleWithin);
            childrenMeasured[i] = childrenGuessed[i] = 0;
            if (node.isPath() || node.isEdge()) {
                childrenMeasured[node.parentId] += node.timed * cost.timed + untimed * cost.untimed;
            }
            if (node.isEdge()) {
                gains[2 * node.id] += gains[2 * i];
                measured[node.id] += measured[i] + guessed[i];
                childrenMeasured[node.parentId] += measured[i] + guessed[i];
                gains[2 * i] = 0;
                measured[i] = guessed[i] = 0;
            }
        }
    }

    private void sumChildren(JspikeTracer.Node[] nodes, int size) {
        for (int i = size - 1; i > 0; i--) {
            JspikeTracer.Node node = nodes[i];
            if (!node.isPath()) {
                continue;
            }
            if (!JspikeTracer.Node.isOpen(node.time) && node.count > node.timed) {
                // A call that is not being timed may be waiting for one that is.
                guessed[i] = Math.max(guessed[i], childrenMeasured[i] - measured[i]);
            }
            childrenMeasured[node.parentId] += measured[i];
            childrenGuessed[node.parentId] += guessed[i];
        }
    }

    /** Estimates shrink to fit their caller's time. Returns whether anything was gained. */
    private boolean findGains(JspikeTracer.Node[] nodes, int size) {
        boolean gained = false;
        for (int i = 1; i < size; i++) {
            JspikeTracer.Node node = nodes[i];
            int parent = node.parentId;
            double room = Math.max(0, measured[parent] + guessed[parent] - childrenMeasured[parent]);
            if (parent != 0 && childrenGuessed[parent] > room) {
                guessed[i] *= room / childrenGuessed[parent];
            }
            long micros = (long) (measured[i] + guessed[i] - childrenMeasured[i] - childrenGuessed[i]) / 1000;
            links[2 * i] = parent;
            links[2 * i + 1] = node.site >> 1;
            gains[2 * i] -= node.reportedCount;
            gains[2 * i + 1] = Math.max(0, micros - node.reportedMicros);
            if (gains[2 * i] != 0 || gains[2 * i + 1] != 0) {
                node.reportedCount += gains[2 * i];
                node.reportedMicros += gains[2 * i + 1];
                gained = true;
            }
        }
        return gained;
    }

    @DontInline
    private static void traced(int site) {
        JspikeTracer.exit(JspikeTracer.enter(site));
    }

    @DontInline
    private static void untraced(int site) {}

    /** Nanoseconds for a call of an empty method. */
    private static double run(int calls, int site) {
        long start = System.nanoTime();
        for (int i = 0; i < calls; i++) {
            if (site == 0) {
                untraced(site);
            } else {
                traced(site);
            }
        }
        return (System.nanoTime() - start) / (double) calls;
    }

    /**
     * Times the hooks for a while, on one of the agent's threads, and keeps the least that they have ever cost.
     * Returns picoseconds for a timed call and for one that is not.
     */
    static long[] calibrate(long nanos) {
        final int calls = 2000;
        final int timedSite = 2;
        final int sampledSite = 4;
        Costs cost = costs[JspikeTracer.cpuTime ? CPU : WALL];
        traced(timedSite);
        traced(sampledSite);
        JspikeTrack track = JspikeTrack.current();
        JspikeTracer.Node timed = track.tree.nodes[1];
        JspikeTracer.Node sampled = track.tree.nodes[2];
        track.tree.shortLimit = Integer.MAX_VALUE;
        long end = System.nanoTime() + nanos;
        do {
            timed.probation = Long.MAX_VALUE;
            timed.skip = timed.gap = 0;
            timed.time = sampled.probation = sampled.timed = sampled.time = 0;
            cost.bareRun = Math.min(cost.bareRun, run(calls, 0));
            cost.timedRun = Math.min(cost.timedRun, run(calls, timedSite));
            cost.sampledRun = Math.min(cost.sampledRun, run(8 * calls, sampledSite));
            cost.timedWithin = Math.min(cost.timedWithin, JspikeTracer.Node.elapsed(timed.time, 0) / (double) calls);
            cost.sampleWithin =
                Math.min(cost.sampleWithin, JspikeTracer.Node.elapsed(sampled.time, 0) / (double) sampled.timed);
        } while (System.nanoTime() < end);
        cost.timed = Math.max(0, cost.timedRun - cost.bareRun);
        cost.untimed = Math.max(0, cost.sampledRun - cost.bareRun - cost.timed * sampled.timed / (8 * calls));
        track.forget();
        return new long[] { (long) (1000 * cost.timed), (long) (1000 * cost.untimed) };
    }
}
