/* pprof's gzipped protocol buffer. Repeated fields may come in any order, so samples are written as they are
 * found and the tables after them. */
#include "export/exporter.h"

#include "base/text.h"

#include <string.h>
#include <zlib.h>

/* Field numbers, by message. */
enum {
    SAMPLE_TYPE = 1,
    SAMPLE,
    MAPPING,
    LOCATION,
    FUNCTION,
    STRING,
    TIME = 9,
    DURATION,
    PERIOD_TYPE,
    PERIOD
};
enum { TYPE_NAME = 1, TYPE_UNIT };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES, SAMPLE_LABEL };
enum { LABEL_KEY = 1, LABEL_TEXT };
enum { MAPPING_ID = 1, MAPPING_FILE = 5, MAPPING_HAS_FUNCTIONS = 7 };
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_LINE = 4 };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_FILE = 4 };

enum { WIRE_VARINT = 0, WIRE_BYTES = 2, ONLY_MAPPING = 1, GZIP_WINDOW_BITS = 15 + 16, ZLIB_MEMORY_LEVEL = 8 };

struct pprof {
    struct exporter exporter; /* first, so that the visitor can find the rest */
    struct strings strings;
    struct map functions; /* the names that have one; a name's number is its id */
    struct buffer message, part, text;
    uint64_t scale; /* from our unit to pprof's */
};

static void put_number(struct buffer *out, unsigned field, uint64_t value)
{
    buffer_varint(out, field << 3 | WIRE_VARINT);
    buffer_varint(out, value);
}

/* Empties `content`. */
static void put_bytes(struct buffer *out, unsigned field, struct buffer *content)
{
    buffer_varint(out, field << 3 | WIRE_BYTES);
    buffer_varint(out, content->length);
    buffer_append(out, buffer_text(content), content->length);
    out->failed |= content->failed;
    buffer_clear(content);
}

static void put_text(struct pprof *file, struct buffer *out, unsigned field, const char *text)
{
    put_number(out, field, strings_intern_text(&file->strings, text));
}

static void end_message(struct pprof *file, unsigned field)
{
    put_bytes(&file->exporter.pending, field, &file->message);
    exporter_drain(&file->exporter);
}

static void write_type(struct pprof *file, unsigned field, const char *name, const char *unit)
{
    put_text(file, &file->message, TYPE_NAME, name);
    put_text(file, &file->message, TYPE_UNIT, unit);
    end_message(file, field);
}

/* Collectors know a profile by the names that Go gives its sample types. */
static const char *type_name(const struct profile *profile)
{
    static const char *const names[][3] = { { "alloc", "alloc_space", "alloc_objects" },
                                            { "live", "inuse_space", "inuse_objects" },
                                            { "locks", "delay", "contentions" } };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (!strcmp(profile->kind, names[i][0]))
            return names[i][strcmp(profile->unit, UNIT_COUNT) ? 1 : 2];
    return profile->kind;
}

static void write_header(struct pprof *file)
{
    const struct profile *profile = file->exporter.profile;
    struct buffer *out = &file->exporter.pending;
    bool is_time = !strcmp(profile->unit, UNIT_MICROSECONDS);
    const char *unit = is_time ? "nanoseconds" : profile->unit;
    file->scale = is_time ? 1000 : 1;
    write_type(file, SAMPLE_TYPE, "samples", "count");
    write_type(file, SAMPLE_TYPE, type_name(profile), unit);
    write_type(file, PERIOD_TYPE, type_name(profile), unit);
    put_number(out, PERIOD, MAX(profile->all.weight * file->scale / MAX(profile->all.samples, 1), 1));
    put_number(out, TIME, (uint64_t)(recording_epoch(profile->recording) + profile->range.from) * 1000);
    put_number(out, DURATION, (uint64_t)range_length(profile->range) * 1000);

    put_number(&file->message, MAPPING_ID, ONLY_MAPPING);
    put_text(file, &file->message, MAPPING_FILE,
             json_get_text(recording_document(profile->recording, "info"), "name"));
    put_number(&file->message, MAPPING_HAS_FUNCTIONS, true);
    end_message(file, MAPPING);
}

/* A baseline's samples are negative and labelled, just as `pprof -diff_base` saves them. */
static void write_sample(struct pprof *file, const struct tree_node *leaf, int64_t samples, int64_t weight)
{
    if (!weight)
        return;
    for (const struct tree_node *node = leaf; node->label; node = node->parent)
        buffer_varint(&file->part, exporter_number(&file->exporter, node->label) + 1);
    put_bytes(&file->message, SAMPLE_LOCATIONS, &file->part);
    buffer_varint(&file->part, samples);
    buffer_varint(&file->part, weight * file->scale);
    put_bytes(&file->message, SAMPLE_VALUES, &file->part);
    if (weight < 0) {
        put_text(file, &file->part, LABEL_KEY, "pprof::base");
        put_text(file, &file->part, LABEL_TEXT, "true");
        put_bytes(&file->message, SAMPLE_LABEL, &file->part);
    }
    end_message(file, SAMPLE);
}

static void write_samples(struct exporter *exporter, const struct tree_node *leaf)
{
    write_sample((struct pprof *)exporter, leaf, leaf->self.samples, leaf->self.weight);
    write_sample((struct pprof *)exporter, leaf, 0, -weight_before(exporter->profile, leaf->self));
}

/* "shop/Coupons.java" for "shop.Coupons$Rule.validate": the source of most classes. */
static void put_source_file(struct pprof *file, const char *name, const char *brief)
{
    size_t package = brief - name;
    buffer_printf(&file->text, "%.*s.java", (int)(package + strcspn(brief, "$.")), name);
    for (size_t i = 0; i < package && !file->text.failed; i++)
        if (file->text.data[i] == '.')
            file->text.data[i] = '/';
    put_text(file, &file->message, FUNCTION_FILE, buffer_text(&file->text));
    file->message.failed |= file->text.failed;
    buffer_clear(&file->text);
}

/* A function has no system name, or pprof would take "<init>" for a C++ template and cut it off. */
static void write_location(struct pprof *file, size_t number)
{
    const struct label *label = file->exporter.labels.items[number];
    bool is_java = label->kind <= LABEL_JDK;
    const char *colon = is_java ? strrchr(label->name, ':') : NULL;
    size_t length = colon ? (size_t)(colon - label->name) : strlen(label->name);
    uint32_t name = strings_intern(&file->strings, label->name, length);
    if (!name)
        name = strings_intern_text(&file->strings, "[unknown]");
    if (!map_get(&file->functions, name)) {
        file->exporter.failed |= !map_put(&file->functions, name, true);
        put_number(&file->message, FUNCTION_ID, name);
        put_number(&file->message, FUNCTION_NAME, name);
        if (is_java && file->exporter.profile->level <= LEVEL_LINE)
            put_source_file(file, label->name, label->brief);
        end_message(file, FUNCTION);
    }
    put_number(&file->message, LOCATION_ID, number + 1);
    put_number(&file->message, LOCATION_MAPPING, ONLY_MAPPING);
    put_number(&file->part, LINE_FUNCTION, name);
    put_number(&file->part, LINE_NUMBER, colon ? strtoul(colon + 1, NULL, 10) : 0);
    put_bytes(&file->message, LOCATION_LINE, &file->part);
    end_message(file, LOCATION);
}

static bool write_plain(const struct profile *profile, FILE *out, struct error *error)
{
    struct pprof file = { { profile, out } };
    write_header(&file);
    exporter_walk(&file.exporter, &(struct stack_visitor){ .stack = write_samples });
    for (size_t i = 0; i < file.exporter.labels.count; i++)
        write_location(&file, i);
    for (uint32_t id = 0; id <= file.strings.texts.count; id++) {
        text_append(&file.message, strings_text(&file.strings, id));
        end_message(&file, STRING);
    }
    file.exporter.failed |= file.strings.failed;
    strings_release(&file.strings);
    map_release(&file.functions);
    buffer_release(&file.message);
    buffer_release(&file.part);
    buffer_release(&file.text);
    return exporter_finish(&file.exporter, error);
}

struct gzip {
    z_stream stream;
    FILE *out;
};

static void deflate_all(struct gzip *gzip, int flush)
{
    uint8_t block[BUFSIZ];
    do {
        gzip->stream.next_out = block;
        gzip->stream.avail_out = sizeof block;
        deflate(&gzip->stream, flush);
        fwrite(block, 1, sizeof block - gzip->stream.avail_out, gzip->out);
    } while (!gzip->stream.avail_out);
}

static ssize_t gzip_write(void *cookie, const char *bytes, size_t length)
{
    struct gzip *gzip = cookie;
    gzip->stream.next_in = (Bytef *)bytes;
    gzip->stream.avail_in = length;
    deflate_all(gzip, Z_NO_FLUSH);
    return ferror(gzip->out) ? 0 : (ssize_t)length;
}

bool export_pprof(const struct profile *profile, FILE *out, struct error *error)
{
    struct gzip gzip = { .out = out };
    if (deflateInit2(&gzip.stream, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW_BITS, ZLIB_MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        return fail(error, "out of memory");
    FILE *plain = fopencookie(&gzip, "w", (cookie_io_functions_t){ .write = gzip_write });
    bool written = plain ? write_plain(profile, plain, error) : fail(error, "out of memory");
    if (plain)
        fclose(plain);
    deflate_all(&gzip, Z_FINISH);
    deflateEnd(&gzip.stream);
    return written;
}
