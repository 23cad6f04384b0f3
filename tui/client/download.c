#include "client/download.h"

#include "base/json.h"
#include "base/new_file.h"
#include "base/units.h"
#include "client/exchange.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <sys/statvfs.h>

enum { HTTP_OK = 200, LONGEST_REFUSAL = 4096 };

struct transfer {
    struct exchange exchange;
    struct new_file file;
    struct buffer refusal;
    uint64_t received;
    struct progress *progress;
    struct error failure; /* on our side */
};

static bool check_room(struct transfer *transfer)
{
    struct statvfs status;
    uint64_t size = transfer->exchange.length;
    return fstatvfs(transfer->file.fd, &status) != 0 || status.f_bavail * status.f_frsize >= size ||
           fail(&transfer->failure, "the file takes %s, and %s has less room; go to another folder",
                format_bytes((int64_t)size).text, transfer->file.folder);
}

static bool receive(void *context, const uint8_t *bytes, size_t length)
{
    struct transfer *transfer = context;
    if (transfer->exchange.status != HTTP_OK) {
        buffer_append(&transfer->refusal, bytes, length);
        return transfer->refusal.length < LONGEST_REFUSAL;
    }
    transfer->progress->total = transfer->exchange.length;
    return (transfer->received || check_room(transfer)) &&
           new_file_write(&transfer->file, bytes, length, &transfer->failure) &&
           progress_reach(transfer->progress, transfer->received += length, &transfer->failure);
}

static bool check_outcome(const struct transfer *transfer, struct error *error)
{
    const struct exchange *exchange = &transfer->exchange;
    if (transfer->failure.text[0] || transfer->progress->cancelled)
        return fail(error, "%s", transfer->progress->cancelled ? PROGRESS_CANCELLED : transfer->failure.text);
    if (exchange->status == HTTP_OK)
        return transfer->received == exchange->length || fail(error, "the download broke off; try again");
    json_object *answer = json_parse(buffer_text(&transfer->refusal), transfer->refusal.length, error);
    error_set(error, "%s refused the download: %s", exchange->endpoint->name, json_get_text(answer, "error"));
    json_object_put(answer);
    return false;
}

/* The agent chose the name, and must not choose where or as what it lands. */
static bool publish(struct new_file *file, const char *name, struct error *error)
{
    const char *dot = strrchr(name, '.');
    char stem[NAME_MAX];
    snprintf(stem, sizeof stem, "%.*s", (int)(dot ? (size_t)(dot - name) : strlen(name)), name);
    file_name_clean(stem);
    return new_file_publish(file, *stem ? stem : "heap", dot && !strcmp(dot, ".hprof") ? dot : ".snapshot",
                            error);
}

bool download(const struct endpoint *endpoint, const char *remote, const char *folder, char path[PATH_MAX],
              struct progress *progress, struct error *error)
{
    const char *name = basename(remote);
    struct transfer transfer = { .progress = progress };
    if (!new_file_open(&transfer.file, folder, error))
        return false;
    struct buffer request = { 0 };
    buffer_printf(&request, DOWNLOAD_PATH);
    for (const unsigned char *at = (const unsigned char *)name; *at && request.length < 3 * NAME_MAX; at++)
        buffer_printf(&request, isascii(*at) && (isalnum(*at) || strchr("-_.", *at)) ? "%c" : "%%%02X", *at);
    transfer.exchange = (struct exchange){ endpoint,    buffer_text(&request), "",
                                           .get = true, .receive = receive,    .context = &transfer };
    progress_begin(progress, "Downloading", 0);
    bool saved = exchange_run(&transfer.exchange, error) == EXCHANGE_DONE &&
                 check_outcome(&transfer, error) && publish(&transfer.file, name, error);
    memcpy(path, transfer.file.path, PATH_MAX);
    new_file_close(&transfer.file);
    buffer_release(&transfer.refusal);
    buffer_release(&request);
    return saved;
}
