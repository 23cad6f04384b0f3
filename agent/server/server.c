#include "server/server.h"

#include "base/clock.h"
#include "base/map.h"
#include "server/listener.h"
#include "server/loop.h"
#include "server/stream.h"
#include "server/wake.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#define JOIN_TIMEOUT (2 * SECOND)

static struct {
    pthread_mutex_t lock;
    pthread_t thread;
    bool thread_exists;
    int announcement;
    atomic_int port;
    uint64_t fixed_settings;
} server = { PTHREAD_MUTEX_INITIALIZER, .announcement = -1 };

static bool announce(struct endpoint_file *file, struct error *error)
{
    file->pid = getpid();
    memcpy(file->version, JSPIKE_VERSION, sizeof(JSPIKE_VERSION));
    int fd = endpoint_file_publish(file, error);
    if (fd < 0)
        return false;
    if (server.announcement < 0) {
        server.announcement = fd;
    } else {
        /* Under the same number, a client that is searching our descriptors cannot miss both. */
        dup3(fd, server.announcement, O_CLOEXEC);
        close(fd);
    }
    return true;
}

static void announce_no_server(const struct error *failure)
{
    struct endpoint_file file = { 0 };
    struct error ignored;
    if (failure)
        file.error = *failure;
    announce(&file, &ignored);
}

void server_announce(const struct error *failure)
{
    pthread_mutex_lock(&server.lock);
    if (!server.port)
        announce_no_server(failure);
    pthread_mutex_unlock(&server.lock);
}

static void *serve(void *unused)
{
    pthread_setname_np(pthread_self(), "jspike-server");
    /* libwebsockets sends with write(), and the application may have restored SIGPIPE's fatal default. */
    sigset_t pipe_signal;
    sigemptyset(&pipe_signal);
    sigaddset(&pipe_signal, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &pipe_signal, NULL);
    loop_run();
    return unused;
}

static bool choose_token(const char *path, char token[TOKEN_SIZE], struct error *error)
{
    if (path && *path) {
        struct error cause;
        if (token_read_file(path, token, &cause))
            return true;
        error_set(error, "%s (a random token is in use instead)", cause.text);
    }
    return token_generate(token, error);
}

static bool start(const struct server_config *config, const struct access *access, struct error *error)
{
    struct certificate certificate;
    struct endpoint_file file = { 0 };
    if (!certificate_generate(&certificate, error))
        return false;
    int listener = listener_open(config, &file, error);
    if (listener < 0 || !loop_open(listener, &certificate, access, error))
        return false;

    memcpy(file.token, access->token, sizeof(file.token));
    memcpy(file.fingerprint, certificate.fingerprint, sizeof(file.fingerprint));
    /* Without the announcement the port still serves those who know it, so its failure is only a warning. */
    announce(&file, error);
    server.port = file.port;
    int status = pthread_create(&server.thread, NULL, serve, NULL);
    server.thread_exists = status == 0;
    if (status != 0) {
        server.port = 0;
        loop_close();
        return fail(error, "cannot start the server's thread: %s; raise the process's limits",
                    strerror(status));
    }
    return true;
}

static bool join_thread(void)
{
    struct timespec deadline = clock_timespec(clock_read(CLOCK_REALTIME) + JOIN_TIMEOUT);
    if (server.thread_exists && pthread_timedjoin_np(server.thread, NULL, &deadline) == 0)
        server.thread_exists = false;
    return !server.thread_exists;
}

static uint64_t hash_text(const char *text)
{
    return text && *text ? hash_bytes(text, strlen(text)) : 0;
}

/* A hash of what cannot change while the port is open. */
static uint64_t fixed_settings(const struct server_config *config)
{
    return hash_word(hash_text(config->listen) + map_pair(config->first_port, config->last_port)) +
           hash_text(config->token_file);
}

static void reconfigure(const struct server_config *config, struct error *error)
{
    if (config->token_for_all)
        loop_demand_token();
    if (fixed_settings(config) != server.fixed_settings)
        error_set(error, "the port is open already, so listen=, port= and token_file= stay as they were; "
                         "run `jspike detach` and attach again");
}

bool server_start(const struct server_config *config, struct error *error)
{
    error->text[0] = '\0';
    /* Before the lock: a token file on a dead mount must not hold up server_stop, and so the JVM's exit. */
    struct access access = { .token_for_all = config->token_for_all };
    bool has_token = choose_token(config->token_file, access.token, error);
    pthread_mutex_lock(&server.lock);
    if (server.port) {
        reconfigure(config, error);
    } else {
        server.fixed_settings = fixed_settings(config);
        if (!join_thread())
            error_set(error, "the previous server is still inside a command; try again later");
        if (server.thread_exists || !has_token || !start(config, &access, error))
            announce_no_server(error);
    }
    bool running = server.port;
    pthread_mutex_unlock(&server.lock);
    return running;
}

void server_stop(void)
{
    pthread_mutex_lock(&server.lock);
    server.port = 0;
    loop_stop();
    /* A thread that is stuck in a dying JVM must not hold up the exit. */
    join_thread();
    if (server.announcement >= 0)
        close(server.announcement);
    server.announcement = -1;
    pthread_mutex_unlock(&server.lock);
}

void server_wake(void)
{
    if (stream_any_open())
        wake_loop();
}

int server_port(void)
{
    return server.port;
}
