package shop;

import java.util.List;
import java.util.concurrent.TimeUnit;

/** The GC spikes: a million small objects that survive collections, and a System.gc() on top. */
final class Recommendations {
    private static final int PAIRS_PER_PRODUCT = 400;
    private static final long REFINING_NANOS = TimeUnit.MILLISECONDS.toNanos(600);

    private volatile Product favourite;

    private static final class Pair {
        final Product other;
        final double score;
        final Pair next;

        Pair(Product other, double score, Pair next) {
            this.other = other;
            this.score = score;
            this.next = next;
        }
    }

    void rebuild(Catalog catalog) {
        for (long end = System.nanoTime() + REFINING_NANOS; System.nanoTime() < end; ) {
            Pair pairs = scorePairs(catalog.products);
            System.gc();
            favourite = best(pairs).other;
        }
        System.gc();
    }

    private static Pair scorePairs(List<Product> products) {
        Pair pairs = null;
        for (Product product : products) {
            for (int i = 1; i <= PAIRS_PER_PRODUCT; i++) {
                Product other = products.get((product.id + i) % products.size());
                pairs = new Pair(other, 1.0 / (1 + Math.abs(product.cents - other.cents)), pairs);
            }
        }
        return pairs;
    }

    private static Pair best(Pair pairs) {
        Pair best = pairs;
        for (Pair pair = pairs; pair != null; pair = pair.next) {
            if (pair.score > best.score) {
                best = pair;
            }
        }
        return best;
    }
}
