import java.util.concurrent.CountDownLatch;

/** Starts so many threads that wait 20 frames deep, prints "ready", and ends with its input. */
public final class Crowd {
    public static void main(String[] args) throws Exception {
        int count = Integer.parseInt(args[0]);
        CountDownLatch arrived = new CountDownLatch(count);
        CountDownLatch never = new CountDownLatch(1);
        for (int i = 0; i < count; i++) {
            Thread thread = new Thread(null, () -> descend(20, arrived, never), "idle-" + i, 256 * 1024);
            thread.setDaemon(true);
            thread.start();
        }
        arrived.await();
        System.out.println("ready");
        while (System.in.read() >= 0) {
            // Only the end of the input means anything.
        }
    }

    private static void descend(int depth, CountDownLatch arrived, CountDownLatch never) {
        if (depth > 0) {
            descend(depth - 1, arrived, never);
            return;
        }
        arrived.countDown();
        try {
            never.await();
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }
}
