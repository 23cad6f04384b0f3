package shop;

import java.nio.charset.StandardCharsets;
import java.util.concurrent.atomic.AtomicLong;

/** Stands in for browsers and other services, so that the demo opens no socket. */
final class Network {
    private static final AtomicLong BYTES_SENT = new AtomicLong();

    private Network() {}

    static void send(String body) {
        BYTES_SENT.addAndGet(body.getBytes(StandardCharsets.UTF_8).length);
    }

    static void call(int millis) {
        try {
            Thread.sleep(millis);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
