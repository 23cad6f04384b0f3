package shop;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** A slow statement that runs under a lock, a swallowed exception, and a list that only grows. */
final class Orders {
    /** Reached after ten minutes, so that a demo which is left open does not run out of memory. */
    private static final int MOST_RECEIPTS = 6000;

    private final Database database = new Database();
    private final List<byte[]> receipts = new ArrayList<>();

    synchronized void place(String quantity) {
        int product = ThreadLocalRandom.current().nextInt(3000);
        database.run("SELECT stock FROM products WHERE id = " + product);
        database.run("INSERT INTO orders (product, quantity) VALUES (" + product + ", " + parse(quantity) + ")");
        if (receipts.size() < MOST_RECEIPTS) {
            receipts.add(new byte[4096]);
        }
    }

    synchronized void findByCustomer(String name) {
        database.run("SELECT * FROM orders WHERE customer LIKE '%" + name + "%'");
    }

    private static int parse(String quantity) {
        try {
            return Integer.parseInt(quantity);
        } catch (NumberFormatException e) {
            return 1;
        }
    }
}
