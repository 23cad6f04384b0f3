/** Two named virtual threads and a nameless one take turns at CPU work, sleeping deep in their stacks in between. */
public final class VirtualBurners {
    private static volatile long sink;

    public static void main(String[] args) throws Exception {
        Thread[] threads = {
            Thread.ofVirtual().name("order-7").start(() -> work(VirtualBurners::order)),
            Thread.ofVirtual().name("注文").start(() -> work(VirtualBurners::refund)),
            Thread.ofVirtual().start(() -> work(VirtualBurners::audit)),
        };
        for (Thread thread : threads) {
            thread.join();
        }
    }

    private static void work(Runnable task) {
        for (int i = 0; i < 20; i++) {
            try {
                Thread.sleep(1);
            } catch (InterruptedException e) {
                return;
            }
            task.run();
        }
    }

    private static void order() {
        spin();
    }

    private static void refund() {
        spin();
    }

    private static void audit() {
        spin();
    }

    private static void spin() {
        long value = sink;
        for (int i = 0; i < 8_000_000; i++) {
            value = value * 31 + (value >>> 7);
        }
        sink = value;
    }
}
