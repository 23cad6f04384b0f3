package shop;

import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** A slow statement that runs under a lock, a swallowed exception, and a list that only grows. */
final class Orders {
    /** Reached after ten minutes, so that a demo which is left open does not run out of memory. */
    private static final int MOST_RECEIPTS = 6000;

    private final Statement database = Database.connect();
    private final List<byte[]> receipts = new ArrayList<>();

    synchronized void place(String quantity) {
        int product = ThreadLocalRandom.current().nextInt(3000);
        try {
            database.execute("SELECT stock FROM products WHERE id = " + product);
            database.execute("INSERT INTO orders VALUES (" + product + ", " + parse(quantity) + ")");
        } catch (SQLException e) {
            throw new IllegalStateException("cannot place the order", e);
        }
        if (receipts.size() < MOST_RECEIPTS) {
            receipts.add(new byte[4096]);
        }
    }

    synchronized void findByCustomer(String name) {
        try {
            database.execute("SELECT * FROM orders WHERE customer LIKE '%" + name + "%'");
        } catch (SQLException e) {
            throw new IllegalStateException("cannot search the orders", e);
        }
    }

    private static int parse(String quantity) {
        try {
            return Integer.parseInt(quantity);
        } catch (NumberFormatException e) {
            return 1;
        }
    }
}
