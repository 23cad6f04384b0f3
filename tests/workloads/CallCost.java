/**
 * Prints "nanos N": the time for one call of a small method, on so many threads at once. The calls go to
 * nine methods at four depths, so that a profiler's tables see more than one entry.
 */
public final class CallCost {
    private static final int CALLS_PER_ROUND = 14;

    public static void main(String[] args) throws InterruptedException {
        int threads = Integer.parseInt(args[0]);
        long[] typical = new long[threads];
        Thread[] workers = new Thread[threads];
        int rounds = 100_000;
        for (int i = 0; i < threads; i++) {
            int index = i;
            workers[i] = new Thread(() -> {
                long[] batches = new long[1 << 16];
                int count = 0;
                long end = System.nanoTime() + 1_500_000_000L;
                while (System.nanoTime() < end && count < batches.length) {
                    batches[count++] = batch(rounds);
                }
                // The median of the second half: the JIT has settled, and no lucky batch counts.
                java.util.Arrays.sort(batches, count / 2, count);
                typical[index] = batches[(count / 2 + count) / 2];
            });
            workers[i].start();
        }
        long slowest = 0;
        for (int i = 0; i < threads; i++) {
            workers[i].join();
            slowest = Math.max(slowest, typical[i]);
        }
        System.out.println("nanos " + slowest / (double) rounds / CALLS_PER_ROUND);
    }

    static volatile long sink;

    static long batch(int rounds) {
        long start = System.nanoTime();
        long value = start;
        for (int i = 0; i < rounds; i++) {
            value = Work.round(value);
        }
        sink = value;
        return System.nanoTime() - start;
    }

    static final class Work {
        static long round(long x) { return right(left(x)); }
        static long left(long x) { return d(c(b(pair(a(x))))); }
        static long right(long x) { return a(b(c(pair(x)))); }
        static long pair(long x) { return e(x) + 1; }
        static long a(long x) { return x ^ x >>> 7; }
        static long b(long x) { return x + 0x9e3779b9L; }
        static long c(long x) { return x ^ x << 9; }
        static long d(long x) { return x - 12345; }
        static long e(long x) { return ~x; }
    }
}
