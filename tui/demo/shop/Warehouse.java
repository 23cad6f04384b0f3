package shop;

/** The other half of the deadlock: restocking holds this monitor while it asks for the ledger's lock. */
final class Warehouse {
    private static final int CENTS_PER_ITEM = 350;

    private int stock;

    synchronized void takeBack(int items) {
        stock += items;
    }

    synchronized void restock(Ledger ledger, int items) {
        Network.call(500);
        ledger.book(-items * CENTS_PER_ITEM);
        stock += items;
    }
}
