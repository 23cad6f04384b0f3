/* The real server and the real client in one process, with a command table and a history of the test's own.
 */
#include "client/api.h"
#include "client/link.h"
#include "collect/recorder.h"
#include "recording/decoder.h"
#include "recording/history.h"
#include "server/body.h"
#include "server/job.h"
#include "server/pages.h"
#include "server/server.h"

#include <netinet/in.h>
#include <poll.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#undef fail
#include <cmocka.h>

#define PATIENCE_MS 30000

static struct history *history;
static int64_t now;
static atomic_ullong last_resume_point;
static sem_t gate, at_gate;
static struct endpoint endpoint;
static struct error failure;

struct feed *recorder_open_feed(uint64_t from_segment)
{
    last_resume_point = from_segment;
    return feed_open(history, from_segment);
}

const struct page *page_find(const char *path)
{
    (void)path;
    return NULL;
}

json_object *page_parameters(const struct connection *connection, struct error *error)
{
    (void)connection, (void)error;
    return NULL;
}

const struct command *command_find(const char *name, struct error *error)
{
    static const struct command echo = { "echo" }, slow = { "slow", .slow = true };
    error_set(error, "no command %s", name);
    return strcmp(name, "echo") == 0 ? &echo : strcmp(name, "slow") == 0 ? &slow : NULL;
}

enum http_status command_run(const struct command *command, enum dialect dialect, json_object *parameters,
                             json_object **reply)
{
    (void)dialect;
    if (command->slow) {
        sem_post(&at_gate);
        sem_wait(&gate);
    }
    *reply = json_object_get(parameters);
    return HTTP_OK;
}

static int start(void **state)
{
    (void)state;
    now = 0;
    history = history_new((struct history_limits){ 24 * HOUR, 256 << 20 }, now);
    sem_init(&gate, 0, 0);
    sem_init(&at_gate, 0, 0);
    assert_true(server_start(&(struct server_config){ 0 }, &failure));
    assert_int_equal(endpoint_of_process(getpid(), &endpoint, &failure), AGENT_READY);
    return 0;
}

static int stop(void **state)
{
    (void)state;
    server_stop();
    history_free(history);
    return 0;
}

/* A second at a time, with values that do not compress. */
static void record_points(int seconds, int each_second)
{
    static const struct channel series = { .type = CHANNEL_SERIES, .name = "noise", .unit = UNIT_BYTES };
    for (int second = 0; second < seconds; second++) {
        struct writer *writer = history_lock(history);
        for (int i = 0; i < each_second; i++)
            writer_point(writer, &series,
                         &(struct point){ .time = now + i, .value = (int64_t)(hash_word(now + i) >> 20) });
        history_unlock(history);
        history_flush(history, now += SECOND);
        server_wake();
    }
}

static size_t count_points(const struct recording *recording)
{
    size_t count = 0;
    uint32_t channel = recording_channel(recording, CHANNEL_SERIES, "noise");
    for (size_t i = 0; i < recording->segments.count; i++)
        count += segment_track(recording->segments.items[i], channel)->points.count;
    return count;
}

static void pump(struct link *link)
{
    assert_int_equal(poll(&(struct pollfd){ link_fd(link), POLLIN }, 1, PATIENCE_MS), 1);
    link_pump(link);
}

static void cut_client_sockets(void)
{
    for (int fd = 0; fd < 256; fd++) {
        struct sockaddr_in peer = { 0 };
        if (getpeername(fd, &peer, &(socklen_t){ sizeof(peer) }) == 0 &&
            ntohs(peer.sin_port) == endpoint.port)
            shutdown(fd, SHUT_RDWR);
    }
}

/* Its text has exactly this length. */
static json_object *object_of_length(size_t length)
{
    char *text = calloc(length, 1);
    for (size_t i = 0; i < length - strlen("{\"a\":\"\"}"); i++)
        text[i] = (char)('a' + i % 23);
    json_object *object = json_object_new_object();
    json_put_text(object, "a", text);
    free(text);
    return object;
}

static void bodies_up_to_the_limit_travel_both_ways(void **state)
{
    (void)state;
    json_object *sent = object_of_length(BODY_MAX_BYTES);
    json_object *answer = api_call(&endpoint, "echo", sent, API_NO_TIMEOUT, &failure);
    assert_true(json_object_equal(sent, answer));
    json_object_put(answer);
    json_object_put(sent);

    sent = object_of_length(BODY_MAX_BYTES + 1);
    assert_null(api_call(&endpoint, "echo", sent, API_NO_TIMEOUT, &failure));
    assert_non_null(strstr(failure.text, "1 MB"));
    json_object_put(sent);
}

static void expect_failure(const struct endpoint *target, const char *command, const char *words)
{
    assert_null(api_call(target, command, NULL, API_NO_TIMEOUT, &failure));
    if (!strstr(failure.text, words))
        fail_msg("'%s' lacks '%s'", failure.text, words);
}

static void failures_name_their_cause(void **state)
{
    (void)state;
    expect_failure(&endpoint, "other", "no command other");
    expect_failure(&endpoint, "a b\r\n", "not a command's name");
    struct endpoint changed = endpoint;
    changed.token[0] = '\0'; /* and our own sockets do not pass as our user */
    expect_failure(&changed, "echo", "needs a token");
    changed.token[0] = '!';
    expect_failure(&changed, "echo", "refused the token");
    changed = endpoint;
    changed.fingerprint[0] = '!';
    expect_failure(&changed, "echo", "another certificate");
    server_stop();
    assert_int_equal(endpoint_of_process(getpid(), &changed, &failure), AGENT_ABSENT);
    expect_failure(&endpoint, "echo", "Connection refused");
}

/* The deadline lies past the 10 s after which libwebsockets would give up by itself, on either side. */
static void a_call_ends_at_its_deadline(void **state)
{
    (void)state;
    struct recording *recording = recording_new();
    assert_null(api_call(&endpoint, "slow", NULL, 11 * SECOND, &failure));
    assert_non_null(strstr(failure.text, "does not answer"));
    assert_true(link_fetch(&endpoint, recording, &failure));
    sem_post(&gate);
    recording_free(recording);
}

struct tally {
    int replies;
    int errors;
};

static void count_answer(void *context, json_object *reply, const struct error *cause)
{
    struct tally *tally = context;
    tally->replies += reply != NULL;
    tally->errors += cause && strstr(cause->text, "slow commands are running");
}

static void slow_commands_are_bounded_and_delay_nothing(void **state)
{
    (void)state;
    struct recording *recording = recording_new();
    struct link *link = link_open(&endpoint, recording, &failure);
    struct tally slow = { 0 }, quick = { 0 };
    for (int i = 0; i < MAX_JOBS; i++) {
        assert_true(link_call(link, "slow", NULL, count_answer, &slow, &failure));
        sem_wait(&at_gate);
    }
    assert_true(link_call(link, "slow", NULL, count_answer, &slow, &failure));
    assert_true(link_call(link, "echo", NULL, count_answer, &quick, &failure));
    record_points(3, 1);
    while (quick.replies == 0 || slow.errors == 0 || count_points(recording) < 3)
        pump(link);
    assert_int_equal(slow.replies, 0);

    for (int i = 0; i < MAX_JOBS; i++)
        sem_post(&gate);
    while (slow.replies < MAX_JOBS)
        pump(link);
    link_close(link);
    recording_free(recording);
}

static void a_large_history_arrives_whole(void **state)
{
    (void)state;
    record_points(400, 4000);
    struct recording *recording = recording_new();
    assert_true(link_fetch(&endpoint, recording, &failure));
    assert_true(recording->complete);
    assert_int_equal(count_points(recording), 400 * 4000);
    recording_free(recording);
}

static void a_broken_stream_resumes_and_its_copy_is_a_snapshot(void **state)
{
    (void)state;
    struct buffer copy = { 0 };
    format_header(&copy);
    struct recording *recording = recording_new();
    struct link *link = link_open(&endpoint, recording, &failure);
    link_copy_records(link, &copy);
    for (size_t round = 1; round <= 3; round++) {
        record_points(150, 100);
        while (!recording->complete || count_points(recording) < round * 15000)
            pump(link);
        cut_client_sockets();
    }
    record_points(150, 100);
    while (count_points(recording) < 60000)
        pump(link);
    assert_int_equal(link_state(link), LINK_LIVE);
    assert_true(last_resume_point > recording->segments.items[0]->id);

    struct decoder decoder = { .recording = recording_new() };
    assert_true(decoder_feed(&decoder, copy.data, copy.length, &failure));
    assert_int_equal(decoder.pending.length, 0);
    assert_int_equal(count_points(decoder.recording), 60000);
    link_close(link);
    recording_free(decoder.recording);
    decoder_release(&decoder);
    recording_free(recording);
    buffer_release(&copy);
}

static void stopping_flushes_the_stream_and_a_new_server_is_a_stranger(void **state)
{
    (void)state;
    struct recording *recording = recording_new();
    struct link *link = link_open(&endpoint, recording, &failure);
    while (!recording->complete)
        pump(link);
    record_points(5, 10);
    history_end(history);
    server_stop();
    while (link_state(link) != LINK_ENDED)
        pump(link);
    assert_int_equal(count_points(recording), 50);
    assert_string_equal(link_reason(link), "the JVM has ended");
    assert_false(link_call(link, "echo", NULL, NULL, NULL, &failure));
    link_close(link);
    recording_free(recording);

    assert_true(server_start(&(struct server_config){ 0 }, &failure));
    endpoint.port = server_port();
    expect_failure(&endpoint, "echo", "another certificate");
}

static void the_announcement_tells_each_state(void **state)
{
    (void)state;
    server_stop();
    server_announce(NULL);
    assert_int_equal(endpoint_of_process(getpid(), &endpoint, &failure), AGENT_STARTING);
    assert_false(server_start(&(struct server_config){ .listen = "nonsense" }, &failure));
    assert_int_equal(endpoint_of_process(getpid(), &endpoint, &failure), AGENT_FAILED);
    assert_non_null(strstr(failure.text, "cannot listen on nonsense"));
    assert_true(server_start(&(struct server_config){ .token_file = "/" }, &failure));
    assert_non_null(strstr(failure.text, "a random token"));
    assert_int_equal(endpoint_of_process(getpid(), &endpoint, &failure), AGENT_READY);
    assert_int_equal(strlen(endpoint.token), 48);
}

int main(void)
{
    signal(SIGPIPE, SIG_IGN);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(bodies_up_to_the_limit_travel_both_ways, start, stop),
        cmocka_unit_test_setup_teardown(failures_name_their_cause, start, stop),
        cmocka_unit_test_setup_teardown(slow_commands_are_bounded_and_delay_nothing, start, stop),
        cmocka_unit_test_setup_teardown(a_large_history_arrives_whole, start, stop),
        cmocka_unit_test_setup_teardown(a_broken_stream_resumes_and_its_copy_is_a_snapshot, start, stop),
        cmocka_unit_test_setup_teardown(stopping_flushes_the_stream_and_a_new_server_is_a_stranger, start,
                                        stop),
        cmocka_unit_test_setup_teardown(the_announcement_tells_each_state, start, stop),
        cmocka_unit_test_setup_teardown(a_call_ends_at_its_deadline, start, stop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
