#include "jvm/method_reader.h"

#include "jvm/code_cache.h"
#include "jvm/java_text.h"

#include <string.h>

/* HotSpot's compressed integers: base-64 digits above a threshold, ended by a byte below it. Since JDK 20 no
 * byte is zero, and each counts one less. */
static uint32_t read_compressed(uintptr_t *at)
{
    enum { LONGEST = 5, LAST_BYTE_LIMIT = 192 };
    uint32_t excluded = jvm.release >= 20;
    uint32_t value = 0;
    for (int i = 0; i < LONGEST; i++) {
        uint32_t byte = peek_byte((*at)++);
        value += (byte - excluded) << (6 * i);
        if (byte < LAST_BYTE_LIMIT)
            break;
    }
    return value;
}

static int32_t read_signed(uintptr_t *at)
{
    uint32_t zigzag = read_compressed(at);
    return (int32_t)((zigzag >> 1) ^ (0 - (zigzag & 1)));
}

static bool read_symbol(uintptr_t symbol, char text[NAME_BYTES])
{
    char modified[NAME_BYTES];
    size_t length = MIN((size_t)peek_short(symbol + layout.symbol_length), sizeof modified - 1);
    if (!symbol || !length || !guarded_copy(modified, symbol + layout.symbol_body, length))
        return false;
    modified[length] = 0;
    /* Freed memory seldom passes for text. */
    for (size_t i = 0; i < length; i++)
        if ((uint8_t)modified[i] < ' ')
            return false;
    java_text(text, NAME_BYTES, modified);
    return true;
}

bool class_read_name(uintptr_t class, char name[NAME_BYTES])
{
    if (walker->names_need_jvm || !read_symbol(peek(class + layout.class_name), name))
        return false;
    if (name[0] == '[')
        java_type_name(name, NAME_BYTES);
    else
        java_class_name(name);
    return true;
}

bool method_read_names(uintptr_t method, struct method_names *names)
{
    uintptr_t constant = peek(method + layout.method_const);
    uintptr_t pool = peek(constant + layout.const_pool);
    uint16_t name_index = peek_short(constant + layout.const_name_index);
    if (!method || !constant || !pool || name_index >= peek_int(pool + layout.pool_length))
        return false;
    /* The low bit of a slot was a tag in JDK 8. */
    uintptr_t name = peek(pool + layout.pool_size + name_index * sizeof(uintptr_t)) & ~(uintptr_t)1;
    if (!read_symbol(name, names->name) ||
        !read_symbol(peek(peek(pool + layout.pool_holder) + layout.class_name), names->owner))
        return false;
    java_class_name(names->owner);
    return true;
}

uint32_t method_fingerprint(uintptr_t method)
{
    uintptr_t constant = peek(method + layout.method_const);
    uint64_t name_index = peek_short(constant + layout.const_name_index);
    return (uint32_t)hash_word(hash_word(constant ^ name_index << 48) + peek(constant + layout.const_pool));
}

bool method_has_small_loader(uintptr_t method)
{
    enum { FEW = 8 };
    if (layout.class_older == ABSENT)
        return true;
    uintptr_t class = peek(peek(peek(method + layout.method_const) + layout.const_pool) + layout.pool_holder);
    for (int older = 0; class && older < FEW; older++)
        class = peek(class + layout.class_older);
    return !class;
}

uint32_t method_line(uintptr_t method, int32_t bci)
{
    enum { HAS_LINES = 1, LONG_ENTRY = 0xff, MOST_ENTRIES = 65536 };
    uintptr_t constant = peek(method + layout.method_const);
    if (bci == UNKNOWN_BCI || !(peek_short(constant + layout.const_flags) & HAS_LINES))
        return 0;
    /* Compiled code gives -1 for a method's entry. */
    bci = MAX(bci, 0);
    uintptr_t at = constant + layout.const_size + peek_short(constant + layout.const_code_size);
    uint32_t start = 0;
    uint32_t line = 0;
    uint32_t best_start = 0;
    uint32_t best_line = 0;
    uint8_t entry = 0;
    for (int i = 0; i < MOST_ENTRIES && (entry = peek_byte(at++)) != 0; i++) {
        start += entry == LONG_ENTRY ? (uint32_t)read_signed(&at) : entry >> 3U;
        line += entry == LONG_ENTRY ? (uint32_t)read_signed(&at) : entry & 7U;
        if (start == (uint32_t)bci)
            return line;
        if (start < (uint32_t)bci && start >= best_start) {
            best_start = start;
            best_line = line;
        }
    }
    return best_line;
}

static struct scope interpreted_scope(struct raw_frame frame)
{
    uintptr_t constant = peek(frame.address + layout.method_const);
    uint32_t bci = frame.detail - (uint32_t)(constant + layout.const_size);
    return (struct scope){ frame.address,
                           bci < peek_short(constant + layout.const_code_size) ? (int32_t)bci : UNKNOWN_BCI };
}

/* The offset of the scope that describes a pc, or 0. A description covers the instructions that end at or
 * before its own pc. Past the last one lie only slow paths and stubs. */
static uint32_t find_scope(uintptr_t blob, uintptr_t data, uintptr_t pc)
{
    enum { SEARCHED_PARTS = 16 };
    uintptr_t first = data + peek_int(blob + layout.nmethod_pcs);
    intptr_t count = (intptr_t)(data + peek_int(blob + layout.nmethod_pcs_end) - first) / layout.pc_size;
    intptr_t wanted = (intptr_t)(pc - blob_code(blob));
    /* The search's first steps would each wait for memory in turn. */
    for (intptr_t part = 1; part < SEARCHED_PARTS; part++)
        __builtin_prefetch((const void *)(first + count * part / SEARCHED_PARTS * layout.pc_size));
    intptr_t low = 0;
    for (intptr_t high = count; low < high;) {
        intptr_t middle = low + (high - low) / 2;
        if (peek_int(first + middle * layout.pc_size + layout.pc_offset) < wanted)
            low = middle + 1;
        else
            high = middle;
    }
    return low < count ? (uint32_t)peek_int(first + low * layout.pc_size + layout.pc_scope) : 0;
}

static size_t compiled_scopes(uintptr_t blob, uintptr_t pc, struct scope scopes[MAX_SCOPES])
{
    /* JDK 25 keeps descriptions and metadata outside the code cache. */
    bool outside = layout.nmethod_immutable_data != ABSENT;
    uintptr_t data = outside ? peek(blob + layout.nmethod_immutable_data) : blob;
    uintptr_t metadata =
        outside ? peek(blob + layout.blob_mutable_data) + peek_int(blob + layout.blob_relocation_size)
                : blob + peek_int(blob + layout.nmethod_metadata);
    uintptr_t stream = blob_place(blob, layout.nmethod_scopes_begin, layout.nmethod_scopes_offset, data);
    __builtin_prefetch((const void *)metadata);
    size_t count = 0;
    for (uint32_t offset = find_scope(blob, data, pc); offset && count < MAX_SCOPES; count++) {
        uintptr_t at = stream + offset;
        offset = read_compressed(&at);
        scopes[count].method = peek(metadata + (read_compressed(&at) - (uintptr_t)1) * sizeof(uintptr_t));
        scopes[count].bci = (int32_t)(read_compressed(&at) - 1);
    }
    /* Code that was retired may have lost its method, while its scopes still name it. */
    uintptr_t own = peek(blob + layout.nmethod_method);
    if (count && (scopes[count - 1].method == own || !own))
        return count;
    scopes[0] = (struct scope){ own, UNKNOWN_BCI };
    return own != 0;
}

void method_prefetch(struct raw_frame frame)
{
    const struct code_heap *heap = frame.kind == RAW_COMPILED ? code_heap_of(frame.address) : NULL;
    __builtin_prefetch((const void *)(heap ? segment_map_entry(heap, frame.address) : frame.address));
}

size_t method_scopes(struct raw_frame frame, struct scope scopes[MAX_SCOPES])
{
    if (frame.kind == RAW_INTERPRETED) {
        scopes[0] = interpreted_scope(frame);
        return 1;
    }
    uintptr_t blob = blob_of(frame.address);
    if (!blob || !blob_is_method(blob) || blob_compile_id(blob) != frame.detail)
        return 0;
    size_t count = compiled_scopes(blob, frame.address, scopes);
    /* The code may have been freed, and its place reused, while we read. */
    return blob_holds(blob, frame.address) && blob_compile_id(blob) == frame.detail ? count : 0;
}
