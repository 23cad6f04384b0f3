/* The fixed recording that synthetic.h describes. */
#include "support/synthetic.h"

#include "base/random.h"

#define TICK (100 * MILLISECOND)
#define SAMPLE (10 * MILLISECOND)
#define LENGTH (2 * MINUTE)
#define DEADLOCK_TIME (90 * SECOND)
#define MEGABYTE ((int64_t)1 << 20)

#define WORKER                                                                          \
    "java.lang.Thread.run:1583;java.util.concurrent.ThreadPoolExecutor$Worker.run:642;" \
    "java.util.concurrent.ThreadPoolExecutor.runWorker:1144;"
#define PARK "java.util.concurrent.locks.LockSupport.park:371;jdk.internal.misc.Unsafe.park"
#define IDLE                                                                                                \
    WORKER "java.util.concurrent.ThreadPoolExecutor.getTask:1070;java.util.concurrent.LinkedBlockingQueue." \
           "take:435;" PARK
#define REQUEST                                                    \
    WORKER "org.apache.coyote.http11.Http11Processor.service:391;" \
           "org.apache.catalina.core.ApplicationFilterChain.doFilter:149;shop.web.Router.dispatch:57;"
#define COUPONS REQUEST "shop.Checkout.submit:112;shop.Coupons.validate:88;java.lang.String.matches:2927;"
#define BOOK "shop.Ledger.book:11;java.util.concurrent.locks.ReentrantLock.lock:322;" PARK

enum { HTTP_THREADS = 6, PAYMENT_THREADS = 3 };

struct shop {
    struct synthetic build;
    bool troubled;
    uint64_t http, payment, back_office, report, gc, jit, invoice; /* the first of each */
    int64_t used[64]; /* CPU time since the last poll, by thread */
    int64_t heap, pauses, paused;
};

static const char *const steady_stacks[] = {
    REQUEST "shop.Catalog.render:41",
    REQUEST "shop.Catalog.render:41",
    REQUEST "shop.Catalog.render:44;java.lang.StringBuilder.append:179;java.util.Arrays.copyOf:3541",
    REQUEST "shop.Catalog.search:23;org.h2.jdbc.JdbcPreparedStatement.executeQuery:130;org.h2.mvstore.Cursor."
            "hasNext:61",
    REQUEST "shop.Catalog.search:27;shop.Category.walk:15;shop.Category.walk:18;shop.Category.walk:18;shop."
            "Product.matches:9",
    REQUEST "shop.Pages.compress:30;java.util.zip.Deflater.deflateBytesBytes;libzip.so`deflate;libzip.so`"
            "longest_match",
    WORKER "org.apache.coyote.http11.Http11Processor.service:270;org.apache.coyote.http11.Http11InputBuffer."
           "parseHeaders:590",
};

static const char *const coupon_stacks[] = {
    COUPONS "java.util.regex.Pattern.compile:1945;java.util.regex.Pattern.expr:2227",
    COUPONS "java.util.regex.Pattern.compile:1945;java.util.Arrays.copyOf:3541",
    COUPONS "java.util.regex.Matcher.matches:752;java.util.regex.Pattern$Curly.match:4518",
};

static uint64_t add_threads(struct shop *shop, const char *const *names, size_t count,
                            enum thread_state state, const char *stack)
{
    for (size_t i = 0; i < count; i++)
        synthetic_state(&shop->build, synthetic_thread(&shop->build, names[i], ROLE_JAVA, 0), state, stack);
    return shop->build.threads.count - count + 1;
}

#define THREADS(...) (const char *const[]){ __VA_ARGS__ }, COUNT_OF(((const char *const[]){ __VA_ARGS__ }))

static void start_threads(struct shop *shop)
{
    writer_poll(shop->build.writer, 0);
    add_threads(shop, THREADS("main"), STATE_WAITING,
                "shop.Main.main:21;java.util.concurrent.CountDownLatch.await:230;" PARK);
    shop->http = add_threads(
        shop,
        THREADS("http-exec-1", "http-exec-2", "http-exec-3", "http-exec-4", "http-exec-5", "http-exec-6"),
        STATE_WAITING, IDLE);
    shop->payment = add_threads(shop, THREADS("payment-1", "payment-2", "payment-3"), STATE_WAITING, IDLE);
    shop->back_office = add_threads(shop, THREADS("back-office-1", "back-office-2"), STATE_WAITING, IDLE);
    shop->report = add_threads(shop, THREADS("report-1"), STATE_WAITING, IDLE);
    add_threads(shop, THREADS("http-acceptor"), STATE_IO,
                "java.lang.Thread.run:1583;org.apache.tomcat.util.net.Acceptor.run:128;"
                "sun.nio.ch.ServerSocketChannelImpl.accept:391;sun.nio.ch.Net.accept;libc.so.6`accept");
    add_threads(shop, THREADS("注文処理", "cache 🔥 warmer", "evil\033[31m\nname"), STATE_WAITING,
                "java.lang.Thread.run:1583;shop.Housekeeping.run:14;java.lang.Thread.sleep:509");
    shop->gc = synthetic_thread(&shop->build, "GC Thread#0", ROLE_GC, 0);
    shop->jit = synthetic_thread(&shop->build, "C2 CompilerThread0", ROLE_JIT, 0);
}

static bool within(int64_t time, int64_t from_ms, int64_t to_ms)
{
    return time > from_ms * MILLISECOND && time <= to_ms * MILLISECOND;
}

static void burn(struct shop *shop, int64_t time, uint64_t thread, const char *stack)
{
    synthetic_cpu(&shop->build, time, thread, SAMPLE, stack);
    shop->used[thread] += SAMPLE;
}

static void pause_for_gc(struct shop *shop, int64_t time, int64_t duration)
{
    struct writer *writer = shop->build.writer;
    writer_event(writer, &SYNTHETIC_GC,
                 &(struct event){ time - duration, duration, .subject = writer_string(writer, "pause") });
    shop->heap = 180 * MEGABYTE;
    shop->pauses++;
    shop->paused += duration;
}

/* The tenth of a second that ends at `time`. */
static void run_tick(struct shop *shop, int64_t time)
{
    struct synthetic *build = &shop->build;
    bool coupons = shop->troubled &&
                   (within(time, 30000, 30400) || within(time, 75000, 75400) || within(time, 110000, 111800));
    bool long_gc = shop->troubled && within(time, 50000, 50600), young_gc = time % (8 * SECOND) == 0;
    int steady = 1 + (int)random_below(&build->random, 3), gc = long_gc ? 10 : young_gc;
    int jit = time <= 2 * SECOND ? 10 : random_below(&build->random, 20) == 0;
    for (int i = 0; i < 10; i++) {
        int64_t moment = time - TICK + i * SAMPLE + 5 * MILLISECOND;
        if (i < steady)
            burn(shop, moment, shop->http + random_below(&build->random, HTTP_THREADS),
                 steady_stacks[random_below(&build->random, COUNT_OF(steady_stacks))]);
        if (coupons)
            burn(shop, moment, shop->http + 3, coupon_stacks[i % COUNT_OF(coupon_stacks)]);
        if (i < gc)
            burn(shop, moment, shop->gc,
                 "[GC];libjvm.so`WorkerThread::run;libjvm.so`G1ParScanThreadState::trim_queue");
        if (i < jit)
            burn(shop, moment, shop->jit,
                 "[JIT];libjvm.so`C2Compiler::compile_method;libjvm.so`PhaseChaitin::Split");
    }
    synthetic_point(build, "cpu.application", UNIT_PERMILLE, time, TICK, steady * 100 + coupons * 1000);
    synthetic_point(build, "cpu.gc", UNIT_PERMILLE, time, TICK, gc * 100);
    synthetic_point(build, "cpu.jit", UNIT_PERMILLE, time, TICK, jit * 100);
    synthetic_point(build, "cpu.other", UNIT_PERMILLE, time, TICK, 5);
    shop->heap += 4 * MEGABYTE;
    if (young_gc || (long_gc && time == 50400 * MILLISECOND))
        pause_for_gc(shop, time, long_gc ? 280 * MILLISECOND : 6 * MILLISECOND);
}

static void mark(struct shop *shop, int64_t time, const char *what, const char *detail)
{
    static const struct channel marks = { CHANNEL_EVENTS, "Marks", "", "", "What", "Kind" };
    struct writer *writer = shop->build.writer;
    writer_event(writer, &marks,
                 &(struct event){ time, .subject = writer_string(writer, what),
                                  .detail = writer_string(writer, detail) });
}

static void invoice_event(struct shop *shop, int64_t time, const char *what)
{
    static const struct channel table = { CHANNEL_EVENTS, "Thread", UNIT_MICROSECONDS,
                                          "CPU time",     "Thread", "Event" };
    struct writer *writer = shop->build.writer;
    writer_event(writer, &table,
                 &(struct event){ time, .thread = writer_find_thread(writer, shop->invoice),
                                  .subject = writer_string(writer, "invoice-1"),
                                  .detail = writer_string(writer, what) });
}

#define WAITER(name, id, lock, kind, owner, owner_id, stack)                               \
    "{\"name\":\"" name "\",\"javaId\":" #id ",\"lock\":\"" lock "\",\"lockKind\":\"" kind \
    "\",\"owner\":\"" owner "\",\"ownerJavaId\":" #owner_id ",\"stack\":[" stack           \
    ",\"java.lang.Thread.run:1583\"]}"
#define BOOKER(name, id, caller)                                                                             \
    WAITER(name, id, "java.util.concurrent.locks.ReentrantLock$NonfairSync@6d06d69c", "lock",                \
           "back-office-1", 11,                                                                              \
           "\"jdk.internal.misc.Unsafe.park\",\"java.util.concurrent.locks.ReentrantLock.lock:322\",\"shop." \
           "Ledger.book:11\",\"" caller "\"")

static void deadlock(struct shop *shop)
{
    struct synthetic *build = &shop->build;
    synthetic_state(build, shop->back_office, STATE_BLOCKED,
                    WORKER "shop.Ledger.refund:24;shop.Warehouse.takeBack:10");
    synthetic_state(build, shop->back_office + 1, STATE_BLOCKED, WORKER "shop.Warehouse.restock:15;" BOOK);
    for (int i = 0; i < PAYMENT_THREADS; i++)
        synthetic_state(build, shop->payment + i, STATE_BLOCKED, WORKER "shop.Shop.pay:44;" BOOK);
    // clang-format off
    synthetic_document(build, "deadlocks",
        "{\"checked\":\"Monitors and java.util.concurrent locks are checked.\",\"deadlocks\":[{\"since\":90000000,"
        "\"cycle\":["
            WAITER("back-office-1", 11, "shop.Warehouse@4e25154f", "monitor", "back-office-2", 12,
                   "\"shop.Warehouse.takeBack:10\",\"shop.Ledger.refund:24\"") ","
            BOOKER("back-office-2", 12, "shop.Warehouse.restock:15") "],"
        "\"bystanders\":["
            BOOKER("payment-1", 8, "shop.Shop.pay:44") ","
            BOOKER("payment-2", 9, "shop.Shop.pay:44") ","
            BOOKER("payment-3", 10, "shop.Shop.pay:44") "]}]}");
    // clang-format on
    mark(shop, DEADLOCK_TIME, "deadlock found", "deadlock");
}

static void poll_threads(struct shop *shop, int64_t time)
{
    struct synthetic *build = &shop->build;
    writer_poll(build->writer, time);
    uint64_t busy = random_below(&build->random, HTTP_THREADS);
    for (uint64_t i = 0; i < HTTP_THREADS; i++)
        synthetic_state(build, shop->http + i, i == busy ? STATE_RUNNING : STATE_WAITING,
                        i == busy ? steady_stacks[i] : IDLE);
    if (time == 20 * SECOND) {
        shop->invoice = synthetic_thread(build, "invoice-1", ROLE_JAVA, time);
        synthetic_state(build, shop->invoice, STATE_RUNNING,
                        "java.lang.Thread.run:1583;shop.Invoices.print:19");
        invoice_event(shop, time, "started");
    } else if (time == 25 * SECOND) {
        invoice_event(shop, time, "ended");
        synthetic_end_thread(build, shop->invoice, time);
    } else if (time == 40 * SECOND) {
        mark(shop, time, "snapshot captured", "snapshot");
    } else if (shop->troubled && time == MINUTE) {
        synthetic_state(build, shop->report, STATE_WAITING,
                        WORKER "shop.Reports.nightly:73;java.util.concurrent.FutureTask.get:190;" PARK);
    } else if (shop->troubled && time == DEADLOCK_TIME) {
        deadlock(shop);
    }
    for (uint64_t thread = 1; thread <= build->threads.count; thread++) {
        if (shop->used[thread])
            synthetic_gain(build, &SYNTHETIC_THREAD_CPU, time, thread, shop->used[thread]);
        if (shop->used[thread] && thread < shop->gc)
            synthetic_gain(build, &SYNTHETIC_THREAD_ALLOC, time, thread, shop->used[thread] * 200);
        shop->used[thread] = 0;
    }
}

static void read_telemetry(struct shop *shop, int64_t time)
{
    int64_t blocked = shop->troubled && time >= DEADLOCK_TIME ? 5 : 0;
    const struct {
        const char *name, *unit;
        int64_t value;
    } series[] = {
        { "heap.used", UNIT_BYTES, shop->heap },
        { "heap.committed", UNIT_BYTES, 640 * MEGABYTE },
        { "heap.max", UNIT_BYTES, 1024 * MEGABYTE },
        { "heappool.G1 Eden Space", UNIT_BYTES, shop->heap - 170 * MEGABYTE },
        { "heappool.G1 Old Gen", UNIT_BYTES, 170 * MEGABYTE },
        { "nonheap.used", UNIT_BYTES, 61 * MEGABYTE },
        { "nonheap.committed", UNIT_BYTES, 66 * MEGABYTE },
        { "nonheappool.Metaspace", UNIT_BYTES, 61 * MEGABYTE },
        { "process.rss", UNIT_BYTES, 730 * MEGABYTE },
        { "alloc.rate", UNIT_BYTE_RATE, 40 * MEGABYTE },
        { "gc.count", UNIT_COUNT, shop->pauses },
        { "gc.paused", UNIT_PERMILLE, shop->paused / MILLISECOND },
        { "threads.running", UNIT_COUNT, 1 + within(time, 19000, 24000) },
        { "threads.blocked", UNIT_COUNT, blocked },
        { "threads.waiting", UNIT_COUNT, 15 - blocked },
        { "threads.io", UNIT_COUNT, 1 },
        { "classes.loaded", UNIT_COUNT, 5200 + MIN(time / SECOND, 10) * 40 },
        { "classes.unloaded", UNIT_COUNT, 0 },
        { "agent.cpu", UNIT_PERMILLE, 2 },
        { "agent.memory", UNIT_BYTES, 3 * MEGABYTE },
    };
    for (size_t i = 0; i < COUNT_OF(series); i++)
        synthetic_point(&shop->build, series[i].name, series[i].unit, time, SECOND, series[i].value);
    shop->paused = 0;
}

static struct recording *run_shop(bool troubled)
{
    struct shop shop = { .troubled = troubled, .heap = 180 * MEGABYTE };
    synthetic_begin(&shop.build, 0);
    synthetic_document(
        &shop.build, "deadlocks",
        "{\"checked\":\"Monitors and java.util.concurrent locks are checked.\",\"deadlocks\":[]}");
    synthetic_document(
        &shop.build, "status",
        "{\"samples\":3000,\"lostSamples\":0,\"walker\":\"AsyncGetCallTrace\",\"notes\":[],"
        "\"profiledFrom\":70000000,\"profiledTo\":80000000,\"eventTotals\":{\"Thread\":2,\"Class\":5600},"
        "\"probes\":{\"Threads\":{\"mode\":\"on\",\"recording\":true,\"table\":\"Thread\"},"
        "\"ClassLoading\":{\"mode\":\"auto\",\"recording\":false,\"table\":\"Class\"}}}");
    start_threads(&shop);
    for (int64_t time = TICK; time <= LENGTH; time += TICK) {
        run_tick(&shop, time);
        if (time % SECOND == 0) {
            poll_threads(&shop, time);
            read_telemetry(&shop, time);
        }
        if (time == 45500 * MILLISECOND || time == 100500 * MILLISECOND)
            synthetic_next_segment(&shop.build, time);
    }
    return synthetic_finish(&shop.build, LENGTH);
}

struct recording *synthetic_shop(void)
{
    return run_shop(true);
}

struct recording *synthetic_healthy_shop(void)
{
    return run_shop(false);
}
