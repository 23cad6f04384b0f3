#include "instrument/rewrite/class_file.h"

#include <string.h>

enum tag {
    TAG_TEXT = 1,
    TAG_INTEGER = 3,
    TAG_LONG = 5,
    TAG_DOUBLE = 6,
    TAG_CLASS = 7,
    TAG_METHOD = 10,
    TAG_INTERFACE_METHOD = 11,
    TAG_NAME_AND_TYPE = 12,
};

static bool parse_pool(struct class_file *class, struct reader *in)
{
    /* By tag; 0 for one that does not exist. */
    static const uint8_t sizes[] = { 0, 2, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2 };
    size_t count = read_u2(in);
    if (!count || !array_reserve(&class->constants, count))
        return false;
    memset(class->constants.items, 0, count * sizeof *class->constants.items);
    class->constants.count = class->constant_count = count;
    for (size_t index = 1; index < count; index++) {
        class->constants.items[index] = (uint32_t)(in->at - class->bytes);
        uint8_t tag = read_u1(in);
        if (tag >= COUNT_OF(sizes) || !sizes[tag])
            return false;
        reader_bytes(in, tag == TAG_TEXT ? read_u2(in) : sizes[tag]);
        index += tag == TAG_LONG || tag == TAG_DOUBLE;
    }
    class->pool_end = (size_t)(in->at - class->bytes);
    return !in->failed;
}

struct attribute read_attribute(struct reader *in)
{
    uint16_t name = read_u2(in);
    return (struct attribute){ name, read_part(in, read_u4(in)) };
}

static void skip_attributes(struct reader *in)
{
    for (unsigned left = read_u2(in); left && !in->failed; left--)
        read_attribute(in);
}

static bool parse_method(struct class_file *class, struct reader *in)
{
    struct class_method method = { .access = read_u2(in) };
    method.name = class_text(class, read_u2(in));
    method.descriptor = class_text(class, read_u2(in));
    for (unsigned left = read_u2(in); left && !in->failed; left--) {
        struct attribute attribute = read_attribute(in);
        if (strcmp(class_text(class, attribute.name), "Code") == 0)
            method.code = attribute;
    }
    return !in->failed && array_push(&class->methods, method);
}

static bool parse_members(struct class_file *class, struct reader *in)
{
    read_u2(in);
    class->this_class = read_u2(in);
    class->super_class = read_u2(in);
    class->interfaces = read_part(in, 2 * (size_t)read_u2(in));
    for (unsigned fields = read_u2(in); fields && !in->failed; fields--) {
        reader_bytes(in, 6);
        skip_attributes(in);
    }
    for (unsigned methods = read_u2(in); methods; methods--)
        if (!parse_method(class, in))
            return false;
    skip_attributes(in);
    return !in->failed && !reader_left(in) && *class_name_at(class, class->this_class);
}

bool class_file_parse(struct class_file *class, const uint8_t *bytes, size_t length, struct error *error)
{
    *class = (struct class_file){ .bytes = bytes, .length = length };
    struct reader in = reader_of(bytes, length);
    if (read_u4(&in) != 0xcafebabe || length > INT32_MAX)
        return fail(error, "it is not a class file");
    class->version = (uint16_t)read_u4(&in);
    if (class->version < OLDEST_CLASS_VERSION || class->version > NEWEST_CLASS_VERSION)
        return fail(error, "its class-file version is %d, and only %d to %d are known", class->version,
                    OLDEST_CLASS_VERSION, NEWEST_CLASS_VERSION);
    return (parse_pool(class, &in) && parse_members(class, &in)) ||
           fail(error, "its class file is malformed");
}

void class_file_release(struct class_file *class)
{
    array_release(&class->methods);
    array_release(&class->constants);
    strings_release(&class->texts);
    buffer_release(&class->added);
    map_release(&class->added_indexes);
}

/* What follows the tag, or NULL. */
static const uint8_t *constant(const struct class_file *class, uint16_t index, enum tag tag)
{
    uint32_t at = index < class->constants.count ? class->constants.items[index] : 0;
    return at && class->bytes[at] == tag ? class->bytes + at + 1 : NULL;
}

const char *class_text(struct class_file *class, uint16_t index)
{
    const uint8_t *text = constant(class, index, TAG_TEXT);
    if (!text || memchr(text + 2, 0, u2_at(text)))
        return "";
    return strings_text(&class->texts, strings_intern(&class->texts, (const char *)text + 2, u2_at(text)));
}

const char *class_name_at(struct class_file *class, uint16_t index)
{
    const uint8_t *entry = constant(class, index, TAG_CLASS);
    return entry ? class_text(class, u2_at(entry)) : "";
}

const char *class_called_name(struct class_file *class, uint16_t method_reference)
{
    const uint8_t *method = constant(class, method_reference, TAG_METHOD);
    const uint8_t *name_and_type = method ? constant(class, u2_at(method + 2), TAG_NAME_AND_TYPE) : NULL;
    return name_and_type ? class_text(class, u2_at(name_and_type)) : "";
}

const char *class_called_owner(struct class_file *class, uint16_t method_reference)
{
    const uint8_t *method = constant(class, method_reference, TAG_METHOD);
    return method ? class_name_at(class, u2_at(method)) : "";
}

/* `content` tells the constant from others of its tag. Returns whether its bytes have yet to be written. */
static bool claim_index(struct class_file *class, enum tag tag, uint32_t content, uint16_t *index)
{
    uint32_t known = map_get(&class->added_indexes, map_pair(tag, content));
    *index = (uint16_t)(known ? known : class->constant_count);
    if (known)
        return false;
    map_put(&class->added_indexes, map_pair(tag, content), (uint32_t) class->constant_count++);
    put_u1(&class->added, tag);
    return true;
}

static uint16_t add_text(struct class_file *class, const char *text, size_t length)
{
    uint16_t index = 0;
    if (claim_index(class, TAG_TEXT, strings_intern(&class->texts, text, length), &index)) {
        put_u2(&class->added, length);
        buffer_append(&class->added, text, length);
    }
    return index;
}

static uint16_t add_word(struct class_file *class, enum tag tag, uint32_t word)
{
    uint16_t index = 0;
    if (claim_index(class, tag, word, &index))
        put_u4(&class->added, word);
    return index;
}

uint16_t class_add_text(struct class_file *class, const char *text)
{
    return add_text(class, text, strlen(text));
}

uint16_t class_add_class(struct class_file *class, const char *name, size_t length)
{
    uint16_t text = add_text(class, name, length);
    uint16_t index = 0;
    if (claim_index(class, TAG_CLASS, text, &index))
        put_u2(&class->added, text);
    return index;
}

uint16_t class_add_integer(struct class_file *class, int32_t value)
{
    return add_word(class, TAG_INTEGER, (uint32_t)value);
}

uint16_t class_add_method(struct class_file *class, const char *owner, const char *name,
                          const char *descriptor)
{
    uint32_t owner_index = class_add_class(class, owner, strlen(owner));
    uint32_t name_index = class_add_text(class, name);
    uint16_t name_and_type =
        add_word(class, TAG_NAME_AND_TYPE, name_index << 16 | class_add_text(class, descriptor));
    return add_word(class, TAG_METHOD, owner_index << 16 | name_and_type);
}
