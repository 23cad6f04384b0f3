#include "base/perf_data.h"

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

enum { TYPE_TEXT = 'B', TYPE_NUMBER = 'J' };

/* From an offset to the entry's end; empty if the offset lies outside. */
static struct reader entry_part(const uint8_t *bytes, const struct entry *entry, uint32_t offset)
{
    return offset < entry->length ? reader_of(bytes + offset, entry->length - offset) : reader_of(bytes, 0);
}

/* NULL unless the text ends within the part. */
static const char *text_within(struct reader part)
{
    return memchr(part.at, 0, reader_left(&part)) ? (const char *)part.at : NULL;
}

static bool find_value(const uint8_t *data, size_t length, uint8_t type, const char *name,
                       struct reader *value)
{
    static const uint8_t magic[] = { 0xca, 0xfe, 0xc0, 0xc0 };
    struct prologue prologue;
    if (length < sizeof prologue)
        return false;
    memcpy(&prologue, data, sizeof prologue);
    if (memcmp(prologue.magic, magic, sizeof magic) != 0 || prologue.major_version != 2)
        return false;

    struct entry entry;
    for (size_t at = prologue.first_entry; at + sizeof entry <= length; at += entry.length) {
        memcpy(&entry, data + at, sizeof entry);
        if (entry.length < sizeof entry || entry.length > length - at)
            break;
        const char *entry_name = text_within(entry_part(data + at, &entry, entry.name_offset));
        if (entry_name && entry.type == type && strcmp(entry_name, name) == 0) {
            *value = entry_part(data + at, &entry, entry.data_offset);
            return true;
        }
    }
    return false;
}

const char *perf_data_text(const struct buffer *file, const char *name)
{
    struct reader value;
    return find_value(file->data, file->length, TYPE_TEXT, name, &value) ? text_within(value) : NULL;
}

const volatile int64_t *perf_data_number(const void *memory, const char *name)
{
    struct reader value;
    bool found = find_value(memory, ((const struct prologue *)memory)->used, TYPE_NUMBER, name, &value);
    return found && reader_left(&value) >= sizeof(int64_t) ? (const int64_t *)value.at : NULL;
}
