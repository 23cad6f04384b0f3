#include "client/perf_data.h"

#include <string.h>

/* Version 2 of the format, in the machine's byte order. */
struct prologue {
    uint8_t magic[4];
    uint8_t byte_order, major_version, minor_version, accessible;
    uint32_t used, overflow;
    uint64_t modified;
    uint32_t first_entry, entry_count;
};

struct entry {
    uint32_t length, name_offset, vector_length;
    uint8_t type, flags, units, variability;
    uint32_t data_offset;
};

/* NULL unless the text ends within the entry. */
static const char *text_within(const uint8_t *entry, uint32_t length, uint32_t offset)
{
    return offset < length && memchr(entry + offset, 0, length - offset) ? (const char *)entry + offset
                                                                         : NULL;
}

const char *perf_data_text(const struct buffer *file, const char *name)
{
    static const uint8_t magic[] = { 0xca, 0xfe, 0xc0, 0xc0 };
    struct prologue prologue;
    if (file->length < sizeof prologue)
        return NULL;
    memcpy(&prologue, file->data, sizeof prologue);
    if (memcmp(prologue.magic, magic, sizeof magic) != 0 || prologue.major_version != 2)
        return NULL;

    struct entry entry;
    for (size_t at = prologue.first_entry; at + sizeof entry <= file->length; at += entry.length) {
        const uint8_t *bytes = file->data + at;
        memcpy(&entry, bytes, sizeof entry);
        if (entry.length < sizeof entry || entry.length > file->length - at)
            break;
        const char *entry_name = text_within(bytes, entry.length, entry.name_offset);
        if (entry_name && entry.type == 'B' && strcmp(entry_name, name) == 0)
            return text_within(bytes, entry.length, entry.data_offset);
    }
    return NULL;
}
