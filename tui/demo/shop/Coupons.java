package shop;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** The CPU spikes: a regular expression is compiled anew for every code of a batch. */
final class Coupons {
    private static final String FORMAT = "(SPRING|SUMMER|GIFT|VIP)(-[A-Z0-9]{2,6})+-[0-9]+";

    /** A batch ends by the clock, so that the spike is as long on a fast machine as on a slow one. */
    private static final long BATCH_NANOS = TimeUnit.MILLISECONDS.toNanos(400);

    private final AtomicLong redeemed = new AtomicLong();

    void redeemGiftCodes() {
        long end = System.nanoTime() + BATCH_NANOS;
        for (int serial = 0; System.nanoTime() < end; serial++) {
            if (validate("GIFT-7QX2-M4KD-" + serial)) {
                redeemed.incrementAndGet();
            }
        }
    }

    private boolean validate(String code) {
        return code.matches(FORMAT);
    }
}
