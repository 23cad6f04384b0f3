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
        double timed = Double.MAX_VALUE;
        double timedWithin = Double.MAX_VALUE;
        double untimed = Double.MAX_VALUE;
        double sampleWithin = Double.MAX_VALUE;
    }

    static void begin(long bytes, boolean cpuTime, long frequentCalls, long shortNanos) {
        JspikeTracer.cpuTime = cpuTime;
        JspikeTracer.frequentCalls = frequentCalls;
        JspikeTracer.shortNanos = shortNanos;
        JspikeCounter.reset();
        JspikeTrack.reset(bytes > 0 ? bytes : Math.min(Runtime.getRuntime().maxMemory() / 16, 64 << 20));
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
        sumChildren(nodes, size, cost);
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
        for (int id = 0; id < size; id++) {
            JspikeTracer.Node node = nodes[id];
            long time = node.time;
            if (time < 0) {
                time += Math.max(tree.now(), node.start);
            }
            measured[id] = Math.max(0, time - node.timed * cost.timedWithin);
            guessed[id] = Math.max(0, node.guessed - Math.max(0, node.count - node.timed) * cost.sampleWithin);
            childrenMeasured[id] = node.spilled * cost.untimed;
            childrenGuessed[id] = 0;
        }
    }

    private void sumChildren(JspikeTracer.Node[] nodes, int size, Costs cost) {
        for (int id = size - 1; id > 0; id--) {
            JspikeTracer.Node node = nodes[id];
            if (node.time >= 0 && node.count > node.timed) {
                // A call that is not being timed may be waiting for one that is.
                guessed[id] = Math.max(guessed[id], childrenMeasured[id] - measured[id]);
            }
            childrenMeasured[node.parentId] +=
                measured[id] + node.timed * cost.timed + (node.count - node.timed) * cost.untimed;
            childrenGuessed[node.parentId] += guessed[id];
        }
    }

    /** Estimates shrink to fit their caller's time. Returns whether anything was gained. */
    private boolean findGains(JspikeTracer.Node[] nodes, int size) {
        boolean gained = false;
        for (int id = 1; id < size; id++) {
            JspikeTracer.Node node = nodes[id];
            int parent = node.parentId;
            double room = measured[parent] + guessed[parent] - childrenMeasured[parent];
            if (parent != 0 && childrenGuessed[parent] > Math.max(room, 0)) {
                guessed[id] *= Math.max(room, 0) / childrenGuessed[parent];
            }
            long micros = (long) (measured[id] + guessed[id] - childrenMeasured[id] - childrenGuessed[id]) / 1000;
            long count = node.count;
            links[2 * id] = parent;
            links[2 * id + 1] = node.site >> 1;
            gains[2 * id] = count - node.reportedCount;
            gains[2 * id + 1] = Math.max(0, micros - node.reportedMicros);
            if (gains[2 * id] != 0 || gains[2 * id + 1] != 0) {
                node.reportedCount = count;
                node.reportedMicros += gains[2 * id + 1];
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

    /** Nanoseconds for so many calls of an empty method. */
    private static long run(int calls, int site) {
        long start = System.nanoTime();
        for (int i = 0; i < calls; i++) {
            if (site == 0) {
                untraced(site);
            } else {
                traced(site);
            }
        }
        return System.nanoTime() - start;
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
        long empty = Long.MAX_VALUE;
        for (long end = System.nanoTime() + nanos; cost.untimed == Double.MAX_VALUE || System.nanoTime() < end; ) {
            timed.probation = Long.MAX_VALUE;
            timed.skip = timed.gap = 0;
            timed.time = sampled.probation = sampled.timed = sampled.time = 0;
            empty = Math.min(empty, run(calls, 0));
            cost.timed = Math.min(cost.timed, Math.max(0, run(calls, timedSite) - empty) / (double) calls);
            cost.timedWithin = Math.min(cost.timedWithin, timed.time / (double) calls);
            double rest = run(8 * calls, sampledSite) - 8 * empty - sampled.timed * cost.timed;
            cost.untimed = Math.min(cost.untimed, Math.max(0, rest) / Math.max(1, 8 * calls - sampled.timed));
            cost.sampleWithin = Math.min(cost.sampleWithin, sampled.time / (double) sampled.timed);
        }
        track.forget();
        return new long[] { (long) (1000 * cost.timed), (long) (1000 * cost.untimed) };
    }
}
