#include "jvm/hotspot_tables.h"

#include "jvm/jvm.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

/* Rows are described by exported offsets, as their own layout may change too. */
struct table {
    const char *rows;
    size_t stride;
    size_t name;
    size_t value;
};

static struct table fields;
static size_t field_name;
static size_t field_address;
static struct table types;
static struct table constants;

static uintptr_t exported(const char *symbol)
{
    const uintptr_t *value = jvm.library ? dlsym(jvm.library, symbol) : NULL;
    return value ? *value : 0;
}

static void find_tables(void)
{
    fields = (struct table){ (const char *)exported("gHotSpotVMStructs"),
                             exported("gHotSpotVMStructEntryArrayStride"),
                             exported("gHotSpotVMStructEntryTypeNameOffset"),
                             exported("gHotSpotVMStructEntryOffsetOffset") };
    field_name = exported("gHotSpotVMStructEntryFieldNameOffset");
    field_address = exported("gHotSpotVMStructEntryAddressOffset");
    types =
        (struct table){ (const char *)exported("gHotSpotVMTypes"), exported("gHotSpotVMTypeEntryArrayStride"),
                        exported("gHotSpotVMTypeEntryTypeNameOffset"),
                        exported("gHotSpotVMTypeEntrySizeOffset") };
    constants = (struct table){ (const char *)exported("gHotSpotVMIntConstants"),
                                exported("gHotSpotVMIntConstantEntryArrayStride"),
                                exported("gHotSpotVMIntConstantEntryNameOffset"),
                                exported("gHotSpotVMIntConstantEntryValueOffset") };
}

static const char *text_at(const char *place)
{
    return *(const char *const *)place;
}

static bool spelled(const char *text, const char *name, size_t length)
{
    return text && text[0] == name[0] && strncmp(text, name, length) == 0 && !text[length];
}

static const char *find_row(const struct table *table, const char *names)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_tables);
    for (const char *name = names; table->rows && table->stride && *name;) {
        const char *end = name + strcspn(name, "|");
        const char *colon = table == &fields ? memrchr(name, ':', (size_t)(end - name)) : NULL;
        size_t length = (size_t)((colon ? colon - 1 : end) - name);
        for (const char *row = table->rows; text_at(row + table->name); row += table->stride)
            if (spelled(text_at(row + table->name), name, length) &&
                (!colon || spelled(text_at(row + field_name), colon + 1, (size_t)(end - colon - 1))))
                return row;
        name = *end ? end + 1 : end;
    }
    return NULL;
}

static int find_int(const struct table *table, const char *names, int otherwise)
{
    const char *row = find_row(table, names);
    return row ? *(const int *)(row + table->value) : otherwise;
}

int hotspot_offset(const char *names)
{
    return find_int(&fields, names, ABSENT);
}

uintptr_t hotspot_static(const char *names)
{
    const char *row = find_row(&fields, names);
    return row ? *(const uintptr_t *)(row + field_address) : 0;
}

int hotspot_size(const char *type_names)
{
    return find_int(&types, type_names, ABSENT);
}

int hotspot_constant(const char *name, int otherwise)
{
    return find_int(&constants, name, otherwise);
}

static bool *find_flag(const char *wanted, bool *is_default)
{
    enum { ORIGIN_MASK = 15 };
    uintptr_t list = hotspot_static("JVMFlag::flags|Flag::flags");
    uintptr_t count = hotspot_static("JVMFlag::numFlags|Flag::numFlags");
    int size = hotspot_size("JVMFlag|Flag");
    int name = hotspot_offset("JVMFlag::_name|Flag::_name");
    int address = hotspot_offset("JVMFlag::_addr|Flag::_addr");
    int bits = hotspot_offset("JVMFlag::_flags|Flag::_flags");
    if (!list || !count || size == ABSENT || name == ABSENT || address == ABSENT || bits == ABSENT)
        return NULL;
    const char *flag = text_at((const char *)list);
    for (size_t left = *(const size_t *)count; left > 0; left--, flag += size) {
        if (spelled(text_at(flag + name), wanted, strlen(wanted))) {
            *is_default = (*(const int *)(flag + bits) & ORIGIN_MASK) == 0;
            return *(bool *const *)(flag + address);
        }
    }
    return NULL;
}

bool hotspot_flag(const char *name)
{
    const bool *value = find_flag(name, &(bool){ false });
    return value && *value;
}

void hotspot_flag_set(const char *name, bool on)
{
    bool *value = find_flag(name, &(bool){ false });
    if (value)
        *value = on;
}

void hotspot_flag_enable(const char *name)
{
    bool is_default = false;
    bool *value = find_flag(name, &is_default);
    if (value && is_default)
        *value = true;
}
