#include "recording/snapshot.h"

#include "recording/decoder.h"
#include "recording/format.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static bool decode_file(int fd, struct decoder *decoder, struct error *error)
{
    uint8_t bytes[64 * 1024];
    for (;;) {
        ssize_t length = decoder->recording->has_heap ? 0 : read(fd, bytes, sizeof bytes);
        if (length < 0 && errno != EINTR)
            return fail(error, "%s", strerror(errno));
        if (length == 0)
            return decoder_finish(decoder, error);
        if (length > 0 && !decoder_feed(decoder, bytes, (size_t)length, error))
            return false;
    }
}

static bool holds_data(const struct recording *recording)
{
    return recording_end(recording) > recording_start(recording) || recording->complete;
}

struct recording *snapshot_open(const char *path, struct error *error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        error_set(error, "cannot open %s: %s", path, strerror(errno));
        return NULL;
    }
    struct decoder decoder = { .recording = recording_new() };
    struct recording *recording = decoder.recording;
    bool decoded = recording ? decode_file(fd, &decoder, error) : fail(error, "out of memory");
    decoder_release(&decoder);
    close(fd);
    if (decoded && recording->complete)
        return recording;

    if (decoded)
        error_set(error, "the file is cut short");
    if (recording)
        recording->complete = false;
    if (recording && holds_data(recording)) {
        error_set(error, "%s: %s; showing what comes before that", path, error->text);
        return recording;
    }
    error_set(error, "cannot open %s: %s%s", path, error->text,
              decoder.header_seen ? " before any data; copy or record it again" : "");
    recording_free(recording);
    return NULL;
}

static bool write_buffer(struct new_file *file, struct buffer *bytes, struct error *error)
{
    bool written = bytes->failed ? fail(error, "out of memory")
                                 : new_file_write(file, bytes->data, bytes->length, error);
    buffer_release(bytes);
    return written;
}

bool snapshot_write(const struct recording *recording, struct new_file *file, struct error *error)
{
    struct buffer bytes = { 0 };
    format_header(&bytes);
    for (size_t i = 0; i < recording->documents.count; i++)
        format_document(&bytes, recording->documents.items[i].name,
                        json_text(recording->documents.items[i].json));
    if (!write_buffer(file, &bytes, error))
        return false;
    /* Newest first, as in the stream: a file that gets cut keeps what matters most. */
    for (size_t i = recording->segments.count; i > 0; i--) {
        const struct buffer *encoded = &recording->segments.items[i - 1]->encoded;
        if (encoded->failed)
            return fail(error, "out of memory");
        if (!new_file_write(file, encoded->data, encoded->length, error))
            return false;
    }
    if (recording->jvm_ended)
        format_record(&bytes, RECORD_JVM_ENDED, NULL, 0);
    format_record(&bytes, RECORD_CAUGHT_UP, NULL, 0);
    return write_buffer(file, &bytes, error);
}

bool snapshot_save(const struct recording *recording, const char *folder, char path[PATH_MAX],
                   struct error *error)
{
    json_object *info = recording_document(recording, "info");
    char stem[NAME_MAX];
    snapshot_name(SNAPSHOT_NAME_FORMAT, json_get_text(info, "name"), json_get_int(info, "pid"), stem);
    struct new_file file;
    if (!new_file_open(&file, folder, error))
        return false;
    bool saved =
        snapshot_write(recording, &file, error) && new_file_publish(&file, stem, SNAPSHOT_EXTENSION, error);
    memcpy(path, file.path, PATH_MAX);
    new_file_close(&file);
    return saved;
}

void snapshot_name(const char *format, const char *session, int64_t pid, char stem[NAME_MAX])
{
    enum { LONGEST_SESSION = 100, LONGEST_STEM = 200 }; /* leaves room for a number and an extension */
    char name[LONGEST_SESSION];
    char datetime[32];
    char date[16];
    char process[24];
    struct tm now;
    localtime_r(&(time_t){ time(NULL) }, &now);
    strftime(datetime, sizeof datetime, "%Y-%m-%d-%H-%M-%S", &now);
    strftime(date, sizeof date, "%Y-%m-%d", &now);
    snprintf(process, sizeof process, "%" PRId64, pid);
    snprintf(name, sizeof name, "%s", *session ? session : "java");
    const struct {
        const char *key;
        const char *value;
    } fields[] = {
        { "{sessionname}", name }, { "{datetime}", datetime }, { "{date}", date }, { "{pid}", process }
    };

    struct buffer text = { 0 };
    while (*format) {
        size_t i = 0;
        while (i < COUNT_OF(fields) && strncmp(format, fields[i].key, strlen(fields[i].key)) != 0)
            i++;
        if (i < COUNT_OF(fields)) {
            buffer_printf(&text, "%s", fields[i].value);
            format += strlen(fields[i].key);
        } else {
            buffer_append(&text, format++, 1);
        }
    }
    snprintf(stem, LONGEST_STEM, "%s", buffer_text(&text));
    buffer_release(&text);
    file_name_clean(stem);
}
