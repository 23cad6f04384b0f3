#include "control/text_file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utf8proc.h>

enum { MOST_BYTES = 1 << 20 };

static bool check_encoding(const char *path, const uint8_t *bytes, size_t length, struct error *error)
{
    int line = 1;
    for (size_t at = 0; at < length;) {
        int32_t code = 0;
        utf8proc_ssize_t used = utf8proc_iterate(bytes + at, (utf8proc_ssize_t)(length - at), &code);
        if (used <= 0 || !code)
            return fail(error, "%s, line %d: this is not UTF-8; save the file in that encoding", path, line);
        line += code == '\n';
        at += (size_t)used;
    }
    return true;
}

static bool read_all(int fd, const char *path, struct buffer *text, struct error *error)
{
    struct stat status;
    if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode))
        return fail(error, "%s is not a regular file", path);
    if (status.st_size > MOST_BYTES)
        return fail(error, "%s is over the limit of 1 MB", path);
    uint8_t *room = buffer_reserve(text, (size_t)status.st_size + 1);
    ssize_t length = room ? read(fd, room, (size_t)status.st_size) : -1;
    if (length < 0)
        return fail(error, "cannot read %s: %s", path, strerror(errno));
    buffer_commit(text, (size_t)length);
    return check_encoding(path, room, (size_t)length, error);
}

bool text_file_read(const char *path, struct buffer *text, struct error *error)
{
    /* Opening a pipe would hold up the JVM's start. */
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (fd < 0)
        return fail(error, "cannot read %s: %s", path, strerror(errno));
    bool whole = read_all(fd, path, text, error);
    close(fd);
    return whole;
}
