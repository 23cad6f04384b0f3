package shop;

import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** One half of the deadlock: a refund holds this lock while it asks for the warehouse's monitor. */
final class Ledger {
    private final Lock lock = new ReentrantLock();
    private long balance;

    void book(int cents) {
        lock.lock();
        try {
            balance += cents;
        } finally {
            lock.unlock();
        }
    }

    void refund(Warehouse warehouse, int cents) {
        lock.lock();
        try {
            Network.call(500);
            warehouse.takeBack(1);
            balance -= cents;
        } finally {
            lock.unlock();
        }
    }
}
