package shop;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicInteger;

/** A web shop with simulated visitors, and with faults on a timetable for a profiler to find. */
public final class Shop {
    private final Catalog catalog = new Catalog();
    private final Coupons coupons = new Coupons();
    private final Recommendations recommendations = new Recommendations();
    private final Orders orders = new Orders();
    private final Warehouse warehouse = new Warehouse();
    private final Ledger ledger = new Ledger();

    private final ScheduledExecutorService timer = Executors.newScheduledThreadPool(1, named("scheduler"));
    private final Executor http = pool("http-exec", 6);
    private final Executor payments = pool("payment", 3);
    private final Executor backOffice = pool("back-office", 3);
    private final ThreadFactory invoiceThreads = named("invoice");

    public void open() {
        every(0, 10, http, this::browse);
        every(0, 250, payments, this::pay);
        every(0, 100, http, () -> orders.place(ThreadLocalRandom.current().nextBoolean() ? "2" : "two"));
        every(1500, 3000, http, () -> orders.findByCustomer("son"));
        every(2200, 7000, http, coupons::redeemGiftCodes);
        every(4000, 5000, Runnable::run, this::printInvoices);
        every(12000, 21000, backOffice, () -> recommendations.rebuild(catalog));
        timer.schedule(this::refundDuringRestock, 20000, MILLISECONDS);
    }

    private void browse() {
        String page = catalog.render(catalog.search(Catalog.randomQuery()));
        Network.send(page);
    }

    private void pay() {
        Network.call(30);
        ledger.book(ThreadLocalRandom.current().nextInt(500, 9000));
    }

    private void printInvoices() {
        for (int i = ThreadLocalRandom.current().nextInt(3, 9); i > 0; i--) {
            invoiceThreads.newThread(Invoices::print).start();
        }
    }

    /** These two take the same locks in opposite orders. The payment threads then queue up behind them. */
    private void refundDuringRestock() {
        backOffice.execute(() -> ledger.refund(warehouse, 4200));
        backOffice.execute(() -> warehouse.restock(ledger, 12));
    }

    private void every(long firstMillis, long periodMillis, Executor executor, Runnable job) {
        timer.scheduleWithFixedDelay(() -> executor.execute(job), firstMillis, periodMillis, MILLISECONDS);
    }

    /** Sheds load when full, so that a stuck pool does not fill the heap. */
    private static Executor pool(String name, int threads) {
        return new ThreadPoolExecutor(threads, threads, 0, MILLISECONDS, new ArrayBlockingQueue<>(64),
                named(name), new ThreadPoolExecutor.DiscardPolicy());
    }

    private static ThreadFactory named(String prefix) {
        AtomicInteger count = new AtomicInteger();
        return job -> new Thread(job, prefix + "-" + count.incrementAndGet());
    }
}
