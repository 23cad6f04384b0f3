#include "base/lines.h"

#include "base/byte_order_mark.h"
#include "base/trim.h"
#include "base/units.h"

#include <errno.h>
#include <stdio.h>

bool lines_read_file(const char *what, const char *path, size_t limit, struct buffer *text,
                     struct error *error)
{
    FILE *file = fopen(path, "re");
    uint8_t block[BUFSIZ];
    for (size_t length; file && text->length <= limit && (length = fread(block, 1, sizeof block, file));) {
        buffer_append(text, block, length);
        if (text->failed || memchr(block, 0, length))
            break;
    }
    int cause = !file || ferror(file) ? errno : text->failed ? ENOMEM : 0;
    if (file)
        fclose(file);
    if (cause)
        return fail(error, "cannot read %s %s: %s", what, path, strerror(cause));
    if (text->length > limit)
        return fail(error, "%s %s is over the limit of %s", what, path, format_bytes((int64_t)limit).text);
    return strlen(buffer_text(text)) == text->length ||
           fail(error, "%s %s is binary or UTF-16; save it as UTF-8 text", what, path);
}

bool text_each_line(const char *text, const char *what,
                    bool (*take)(void *target, char *line, bool indented, struct error *error), void *target,
                    struct error *error)
{
    struct buffer copy = { 0 };
    bool taken = true;
    for (size_t number = 1; *text && taken; number++) {
        /* Files that were joined have a mark at each seam. */
        text += byte_order_mark_length(text, strnlen(text, 3));
        size_t length = strcspn(text, "\r\n");
        buffer_clear(&copy);
        buffer_append(&copy, text, length);
        text += length;
        text += *text == '\r';
        text += *text == '\n';
        if (copy.failed) {
            taken = fail(error, "out of memory");
        } else if (length) {
            char *line = trim((char *)copy.data);
            taken = !*line || *line == '#' || take(target, line, line != (char *)copy.data, error) ||
                    fail(error, "%s, line %zu: %s", what, number, error->text);
        }
    }
    buffer_release(&copy);
    return taken;
}
