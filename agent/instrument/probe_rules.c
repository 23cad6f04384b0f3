/* The rules cover JDK 8 to 25 together: one whose class or method a release lacks matches nothing there. */
#include "instrument/probe_rules.h"

#include "instrument/probe_runtime.h"

static const struct hook with_object = PROBE_HOOK(HOOK_THIS, 0, 2, "Ljava/lang/Object;");
static const struct hook with_number = PROBE_HOOK(HOOK_THIS, 0, 2, "J");

#define IN_CLASS(probe, class, methods, descriptor, hook, action, field)            \
    {                                                                               \
        class, NULL, methods, descriptor, &(hook), PROBE_SITE(probe, action, field) \
    }
#define IN_SUBTYPES(probe, types, methods, descriptor, hook, action)                     \
    {                                                                                    \
        NULL, types, methods, descriptor, &(hook), PROBE_SITE(probe, action, FIELD_NONE) \
    }
#define SET(name, rules)             \
    {                                \
        name, rules, COUNT_OF(rules) \
    }

static const struct hook_rule database_rules[] = {
    IN_SUBTYPES(PROBE_DATABASES, "java.sql.Statement", "execute,executeQuery", NULL, with_number, ACT_CALL),
    IN_SUBTYPES(PROBE_DATABASES, "java.sql.Statement", "executeUpdate,executeLargeUpdate", NULL, with_number,
                ACT_WRITE),
    IN_SUBTYPES(PROBE_DATABASES, "java.sql.Statement", "executeBatch,executeLargeBatch", "()", with_object,
                ACT_CALL),
    IN_SUBTYPES(PROBE_DATABASES, "java.sql.Statement", "addBatch", "(Ljava/lang/String;)", with_object,
                ACT_ADD_BATCH),
    IN_SUBTYPES(PROBE_DATABASES, "java.sql.Connection", "prepareStatement,prepareCall", "(Ljava/lang/String;",
                with_object, ACT_PREPARE),
    IN_SUBTYPES(PROBE_DATABASES, "java.sql.Connection", "commit", "()", with_object, ACT_COMMIT),
    IN_SUBTYPES(PROBE_DATABASES, "java.sql.Connection", "rollback", NULL, with_object, ACT_ROLLBACK),
    IN_SUBTYPES(PROBE_DATABASES, "java.sql.Connection", "close,abort", NULL, with_object, ACT_CLOSE),
    IN_SUBTYPES(PROBE_DATABASES, "java.sql.Driver", "connect", "(Ljava/lang/String;Ljava/util/Properties;)",
                with_object, ACT_OPEN),
    IN_SUBTYPES(PROBE_DATABASES, "javax.sql.DataSource", "getConnection", "()", with_object, ACT_OPEN),
    IN_SUBTYPES(PROBE_DATABASES, "javax.sql.DataSource", "getConnection",
                "(Ljava/lang/String;Ljava/lang/String;)", with_object, ACT_OPEN),
};

static const struct hook with_value = { PROBE_RUNTIME,
                                        .returned = { "bound",
                                                      "(ILjava/lang/Object;ILjava/lang/Object;J)V",
                                                      { HOOK_SITE, HOOK_THIS, HOOK_ARGUMENT(0),
                                                        HOOK_ARGUMENT(1), HOOK_ARGUMENT(1) } } };

#define VALUE_RULE(methods, descriptor, action) \
    IN_SUBTYPES(PROBE_DATABASES, "java.sql.PreparedStatement", methods, descriptor, with_value, action)

/* Hooks cannot be handed floating-point numbers. */
static const struct hook_rule bound_value_rules[] = {
    VALUE_RULE("setNull", "(II", ACT_NULL),
    VALUE_RULE("setInt,setLong,setShort,setByte,setBoolean", "(I", ACT_NUMBER),
    VALUE_RULE("set*", "(IL", ACT_OBJECT),
    VALUE_RULE("setDouble,setFloat,setBytes", "(I", ACT_CALL),
};

/* The response is wanted too, so here the second argument takes the place of `this`. */
static const struct hook with_response = PROBE_HOOK(HOOK_ARGUMENT(1), 0, 2, "J");

static const struct hook_rule servlet_rules[] = {
    IN_SUBTYPES(PROBE_SERVLETS, "javax.servlet.Servlet", "service", "(Ljavax/servlet/", with_response,
                ACT_CALL),
    IN_SUBTYPES(PROBE_SERVLETS, "jakarta.servlet.Servlet", "service", "(Ljakarta/servlet/", with_response,
                ACT_CALL),
};

static const struct hook_rule http_client_rules[] = {
    IN_CLASS(PROBE_HTTP_CLIENT, "sun.net.www.protocol.http.HttpURLConnection", "getInputStream", "()",
             with_object, ACT_CALL, FIELD_NONE),
    IN_CLASS(PROBE_HTTP_CLIENT, "jdk.internal.net.http.HttpClientFacade", "send", NULL, with_object, ACT_SEND,
             FIELD_NONE),
    IN_CLASS(PROBE_HTTP_CLIENT, "jdk.internal.net.http.HttpClientFacade", "sendAsync", NULL, with_object,
             ACT_SEND_ASYNC, FIELD_NONE),
};

#define FILE_RULE(class, methods, descriptor, action, field) \
    IN_CLASS(PROBE_FILES, class, methods, descriptor, with_number, action, field)
#define STREAM_RULES(class, field)                                    \
    FILE_RULE(class, "open", "(Ljava/lang/String;", ACT_OPEN, field), \
        FILE_RULE(class, "close", "()", ACT_CLOSE, field),            \
        FILE_RULE(class, "read", "()", ACT_READ_BYTE, field),         \
        FILE_RULE(class, "read", "([B", ACT_READ, field),             \
        FILE_RULE(class, "write", "(I)", ACT_WRITE_BYTE, field),      \
        FILE_RULE(class, "write", "([B)", ACT_WRITE_ARRAY, field),    \
        FILE_RULE(class, "write", "([BII)", ACT_WRITE_PART, field)
#define FILE_CHANNEL "sun.nio.ch.FileChannelImpl"

static const struct hook_rule file_rules[] = {
    STREAM_RULES("java.io.FileInputStream", FIELD_INPUT_PATH),
    STREAM_RULES("java.io.FileOutputStream", FIELD_OUTPUT_PATH),
    STREAM_RULES("java.io.RandomAccessFile", FIELD_RANDOM_PATH),
    IN_CLASS(PROBE_FILES, "sun.nio.fs.UnixFileSystemProvider", "newByteChannel,newFileChannel", NULL,
             with_object, ACT_OPEN, FIELD_NONE),
    FILE_RULE(FILE_CHANNEL, "read,transferTo", NULL, ACT_READ, FIELD_CHANNEL_PATH),
    FILE_RULE(FILE_CHANNEL, "write,transferFrom", NULL, ACT_WRITE, FIELD_CHANNEL_PATH),
    FILE_RULE(FILE_CHANNEL, "force", NULL, ACT_FORCE, FIELD_CHANNEL_PATH),
    FILE_RULE(FILE_CHANNEL, "implCloseChannel", NULL, ACT_CLOSE, FIELD_CHANNEL_PATH),
};

#define SOCKET_RULE(class, methods, descriptor, action, field) \
    IN_CLASS(PROBE_SOCKETS, class, methods, descriptor, with_number, action, field)
#define SOCKET_CHANNEL "sun.nio.ch.SocketChannelImpl"

static const struct hook_rule socket_rules[] = {
    SOCKET_RULE("java.net.Socket", "connect", "(Ljava/net/SocketAddress;I)", ACT_OPEN, FIELD_NONE),
    SOCKET_RULE("java.net.Socket", "close", "()", ACT_CLOSE, FIELD_NONE),
    IN_CLASS(PROBE_SOCKETS, "java.net.ServerSocket,sun.nio.ch.ServerSocketChannelImpl",
             "accept,blockingAccept", NULL, with_object, ACT_ACCEPT, FIELD_NONE),
    /* A socket's streams are the first two up to JDK 12, and the next two from then on. */
    SOCKET_RULE("java.net.SocketInputStream", "read", "([BIII)", ACT_READ, FIELD_OLD_INPUT_SOCKET),
    SOCKET_RULE("java.net.SocketOutputStream", "socketWrite", "([BII)", ACT_WRITE_PART,
                FIELD_OLD_OUTPUT_SOCKET),
    SOCKET_RULE("java.net.Socket$SocketInputStream", "read", "([BII)", ACT_READ, FIELD_INPUT_SOCKET),
    SOCKET_RULE("java.net.Socket$SocketOutputStream", "write", "([BII)", ACT_WRITE_PART, FIELD_OUTPUT_SOCKET),
    SOCKET_RULE(SOCKET_CHANNEL, "connect,blockingConnect", NULL, ACT_OPEN, FIELD_NONE),
    SOCKET_RULE(SOCKET_CHANNEL, "read,blockingRead", NULL, ACT_READ, FIELD_NONE),
    SOCKET_RULE(SOCKET_CHANNEL, "write", NULL, ACT_WRITE, FIELD_NONE),
    SOCKET_RULE(SOCKET_CHANNEL, "blockingWriteFully", NULL, ACT_WRITE_PART, FIELD_NONE),
    SOCKET_RULE(SOCKET_CHANNEL, "implCloseSelectableChannel", NULL, ACT_CLOSE, FIELD_NONE),
};

static const struct hook_rule process_rules[] = {
    IN_CLASS(PROBE_PROCESSES, "java.lang.ProcessImpl", "start", "([Ljava/lang/String;", with_object, ACT_OPEN,
             FIELD_NONE),
    IN_CLASS(PROBE_PROCESSES, "java.lang.ProcessImpl,java.lang.UNIXProcess", "waitFor", NULL, with_number,
             ACT_WAIT, FIELD_NONE),
};

#define SYNC_RULE(class, methods) \
    IN_CLASS(PROBE_SYNC, "java.util.concurrent." class, methods, NULL, with_number, ACT_WAIT, FIELD_NONE)

static const struct hook_rule sync_rules[] = {
    SYNC_RULE("CountDownLatch", "await"),
    SYNC_RULE("CyclicBarrier", "await"),
    SYNC_RULE("Semaphore", "acquire,acquireUninterruptibly,tryAcquire"),
    SYNC_RULE("Phaser", "arriveAndAwaitAdvance,awaitAdvance,awaitAdvanceInterruptibly"),
    SYNC_RULE("Exchanger", "exchange"),
    SYNC_RULE("FutureTask", "get"),
    SYNC_RULE("CompletableFuture", "get,join"),
    SYNC_RULE("*BlockingQueue", "put"),
    SYNC_RULE("SynchronousQueue", "put"),
    IN_CLASS(PROBE_SYNC, "java.lang.Thread", "join", NULL, with_number, ACT_WAIT, FIELD_NONE),
};

const struct hook_set database_hooks = SET("Databases", database_rules);
const struct hook_set bound_value_hooks = SET("Databases", bound_value_rules);
const struct hook_set servlet_hooks = SET("Servlets", servlet_rules);
const struct hook_set http_client_hooks = SET("HttpClient", http_client_rules);
const struct hook_set file_hooks = SET("Files", file_rules);
const struct hook_set socket_hooks = SET("Sockets", socket_rules);
const struct hook_set process_hooks = SET("Processes", process_rules);
const struct hook_set sync_hooks = SET("Sync", sync_rules);
