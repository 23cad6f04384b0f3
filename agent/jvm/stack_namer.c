#include "jvm/stack_namer.h"

#include "jvm/asgct_walker.h"
#include "jvm/guarded.h"
#include "jvm/native_symbols.h"
#include "jvm/stub_names.h"
#include "jvm/unloading.h"

#include <stdio.h>
#include <string.h>

struct known_method {
    uint32_t method; /* the writer's */
    uint32_t epoch;
    uint32_t fingerprint;
    uint32_t batch; /* in which the fingerprint was last compared */
};

static struct {
    struct writer *writer;
    JNIEnv *jni;
    uint64_t segment;
    uint32_t epoch;
    uint32_t batch;

    struct map method_entries; /* a Method's address to its entry, plus one */
    ARRAY(struct known_method) methods;
    struct map lines;      /* (entry, bytecode pointer) to a frame */
    struct map expansions; /* (compilation, pc) to the place in `inlined` of a count and that many frames */
    ARRAY(uint32_t) inlined;
    struct map addresses;        /* a native or stub pc, a function's start or a marker's text to a frame */
    struct map located;          /* (method id, bci), hashed, to a frame */
    uint32_t continuation_entry; /* the writer's method for Continuation.enterSpecial */
} namer;

static void forget(void)
{
    map_release(&namer.method_entries);
    array_release(&namer.methods);
    map_release(&namer.lines);
    map_release(&namer.expansions);
    array_release(&namer.inlined);
    map_release(&namer.addresses);
    map_release(&namer.located);
    namer.continuation_entry = 0;
}

size_t stack_namer_bytes(void)
{
    return map_bytes(&namer.method_entries) + array_bytes(&namer.methods) + map_bytes(&namer.lines) +
           map_bytes(&namer.expansions) + array_bytes(&namer.inlined) + map_bytes(&namer.addresses) +
           map_bytes(&namer.located);
}

void stack_namer_begin(struct writer *writer, JNIEnv *jni)
{
    uint64_t segment = writer_header(writer).id;
    /* Code that is compiled again and again adds addresses here, and nothing to the segment. */
    if (segment != namer.segment || stack_namer_bytes() > 2 * writer_bytes(writer) + (1 << 20))
        forget();
    if (!walker->names_need_jvm && native_libraries_refresh())
        map_release(&namer.addresses);
    namer.writer = writer;
    namer.jni = jni;
    namer.segment = segment;
    namer.batch++;
}

static uint32_t remember(struct map *map, uint64_t key, uint32_t value)
{
    if (value)
        map_put(map, key, value); /* without memory, it is only worked out again */
    return value;
}

static uint32_t marker_frame(const char *text)
{
    uint32_t frame = map_get(&namer.addresses, (uintptr_t)text);
    return frame ? frame : remember(&namer.addresses, (uintptr_t)text, writer_marker(namer.writer, text));
}

static uint32_t java_method(const struct method_names *names)
{
    uint32_t method = writer_method(namer.writer, METHOD_JAVA, names->owner, names->name);
    if (strcmp(names->name, "enterSpecial") == 0 && strcmp(names->owner, "jdk.internal.vm.Continuation") == 0)
        namer.continuation_entry = method;
    return method;
}

/* Returns the entry plus one, or 0 if the method is gone. */
static uint32_t method_entry(uintptr_t address)
{
    uint32_t entry = map_get(&namer.method_entries, address);
    struct known_method *known = entry ? &namer.methods.items[entry - 1] : NULL;
    if (known && known->epoch == namer.epoch &&
        (known->batch == namer.batch || known->fingerprint == method_fingerprint(address))) {
        known->batch = namer.batch;
        return entry;
    }
    struct method_names names;
    if (!method_read_names(address, &names))
        return 0;
    struct known_method found = { java_method(&names), namer.epoch, method_fingerprint(address),
                                  namer.batch };
    /* If we come late, a newer class of the same shape may lie where the walk saw one that is gone. That is
     * how loaders of a class or two use memory, so from those we believe only a name that the address had
     * before the walk too. */
    bool unchanged = known && known->method == found.method;
    if (unloading_epoch() != namer.epoch && !unchanged && method_has_small_loader(address))
        return 0;
    if (!array_push(&namer.methods, found))
        return 0;
    return remember(&namer.method_entries, address, (uint32_t)namer.methods.count);
}

static uint32_t scope_frame(uint32_t entry, struct scope scope)
{
    if (!entry)
        return marker_frame(MARKER_UNLOADED);
    return writer_frame(namer.writer, namer.methods.items[entry - 1].method,
                        method_line(scope.method, scope.bci));
}

static uint32_t interpreted_frame(struct raw_frame raw)
{
    uint32_t entry = method_entry(raw.address);
    uint32_t frame = map_get(&namer.lines, map_pair(entry, raw.detail));
    if (frame)
        return frame;
    struct scope scopes[MAX_SCOPES];
    method_scopes(raw, scopes);
    return remember(&namer.lines, map_pair(entry, raw.detail), scope_frame(entry, scopes[0]));
}

static uint64_t expansion_key(struct raw_frame raw)
{
    return map_pair(raw.detail, (uint32_t)raw.address);
}

/* Returns a count followed by that many frames, innermost first, or NULL if the code is gone. */
static const uint32_t *compiled_frames(struct raw_frame raw)
{
    uint64_t key = expansion_key(raw);
    uint32_t place = map_get(&namer.expansions, key);
    if (place)
        return &namer.inlined.items[place - 1];
    struct scope scopes[MAX_SCOPES];
    size_t count = method_scopes(raw, scopes);
    if (!count || !array_reserve(&namer.inlined, namer.inlined.count + 1 + count))
        return NULL;
    uint32_t *expansion = &namer.inlined.items[namer.inlined.count];
    expansion[0] = (uint32_t)count;
    for (size_t i = 0; i < count; i++) {
        map_prefetch(&namer.method_entries, scopes[i].method);
        __builtin_prefetch((const void *)scopes[i].method);
    }
    bool all_named = true;
    for (size_t i = 0; i < count; i++) {
        uint32_t entry = method_entry(scopes[i].method);
        all_named &= entry != 0;
        expansion[1 + i] = scope_frame(entry, scopes[i]);
    }
    /* A name that one late sample could not be sure of may be certain for the next. */
    if (all_named) {
        remember(&namer.expansions, key, (uint32_t)namer.inlined.count + 1);
        namer.inlined.count += 1 + count;
    }
    return expansion;
}

static uint32_t native_method_frame(const char *owner, const char *name)
{
    return writer_frame(namer.writer, writer_method(namer.writer, METHOD_NATIVE, owner, name), 0);
}

void stack_namer_native_name(struct raw_frame frame, char *name, size_t size)
{
    struct native_library *library = native_library_of(frame.address);
    uint32_t symbol = 0;
    name[0] = 0;
    if (library && native_symbol_find(library, frame.address, &symbol))
        native_symbol_name(library, symbol, name, size);
}

static uint32_t native_frame(uintptr_t pc)
{
    struct native_library *library = native_library_of(pc);
    if (!library)
        return marker_frame(MARKER_UNKNOWN_NATIVE);
    uint32_t symbol = 0;
    uintptr_t start = native_symbol_find(library, pc, &symbol);
    uintptr_t key = start ? start : library->header;
    uint32_t frame = map_get(&namer.addresses, key);
    if (!frame) {
        const char *file = basename(library->path);
        char name[NAME_BYTES / 2];
        if (start)
            native_symbol_name(library, symbol, name, sizeof name);
        else
            snprintf(name, sizeof name, "[%s]", file);
        frame = remember(&namer.addresses, key, native_method_frame(file, name));
    }
    return remember(&namer.addresses, pc, frame);
}

static uint32_t stub_frame(uintptr_t pc)
{
    char name[NAME_BYTES / 4];
    stub_name(pc, name, sizeof name);
    return name[0] ? remember(&namer.addresses, pc, native_method_frame("", name))
                   : marker_frame(MARKER_UNLOADED);
}

static uint32_t located_frame(struct raw_frame raw)
{
    /* Ids are aligned addresses below 2^48, and an index has 16 bits. */
    uint64_t key = raw.address << 16 ^ (uint16_t)raw.detail;
    uint32_t frame = map_get(&namer.located, key);
    if (frame)
        return frame;
    if (!namer.jni) {
        /* With our own walker the recorder stays out of the JVM. An id points to the address of its Method.
         */
        struct scope scope = { .method = peek(raw.address), .bci = MAX((int32_t)raw.detail, 0) };
        return remember(&namer.located, key,
                        scope_frame(scope.method ? method_entry(scope.method) : 0, scope));
    }
    struct method_names names;
    uint32_t line = 0;
    if (!asgct_describe(namer.jni, raw, &names, &line))
        return marker_frame(raw.address ? MARKER_UNLOADED : "[unnamed method]");
    return remember(&namer.located, key, writer_frame(namer.writer, java_method(&names), line));
}

/* For all kinds but RAW_COMPILED, which may stand for several. */
static uint32_t single_frame(struct raw_frame raw)
{
    if (raw.kind == RAW_INTERPRETED)
        return interpreted_frame(raw);
    if (raw.kind == RAW_METHOD_ID)
        return located_frame(raw);
    if (raw.kind == RAW_MARKER)
        return marker_frame((const char *)raw.address);
    uint32_t frame = map_get(&namer.addresses, raw.address);
    return frame ? frame : raw.kind == RAW_STUB ? stub_frame(raw.address) : native_frame(raw.address);
}

/* The application has pushed our tables out of the caches since the last batch, and waiting for them is most
 * of the cost. */
static void prefetch(const struct raw_stack *stack)
{
    const struct raw_frame *end = stack->frames + MIN(stack->depth, 64);
    for (const struct raw_frame *raw = stack->frames; raw < end; raw++) {
        if (raw->kind == RAW_COMPILED)
            map_prefetch(&namer.expansions, expansion_key(*raw));
        else
            map_prefetch(raw->kind == RAW_INTERPRETED ? &namer.method_entries : &namer.addresses,
                         raw->address);
    }
    for (const struct raw_frame *raw = stack->frames; raw < end; raw++) {
        uint32_t place = raw->kind == RAW_COMPILED ? map_get(&namer.expansions, expansion_key(*raw)) : 0;
        if (place)
            __builtin_prefetch(&namer.inlined.items[place - 1]);
        else if (raw->kind == RAW_COMPILED || raw->kind == RAW_INTERPRETED)
            method_prefetch(*raw);
    }
}

/* Where the frames end that are not a hook's, the constructors' or those of the stub that threw. The
 * outermost one always stays. */
static const uint32_t *end_below_hook(const uint32_t *first, const uint32_t *end, const char *constructed)
{
    static const char hook_classes[] = "java.lang.Jspike";
    const struct symbols *symbols = writer_symbols(namer.writer);
    bool met_class = false;
    for (const uint32_t *frame = end; frame > first + 1;) {
        struct method method = symbols->methods.items[symbols->frames.items[*--frame].method];
        const char *owner = strings_text(&symbols->strings, method.owner);
        bool constructs = constructed && strcmp(strings_text(&symbols->strings, method.name), "<init>") == 0;
        bool of_class = constructs && strcmp(owner, constructed) == 0;
        if (of_class || method.kind == METHOD_NATIVE ||
            strncmp(owner, hook_classes, strlen(hook_classes)) == 0)
            end = frame;
        else if (!constructs || met_class)
            break;
        met_class |= of_class;
    }
    return end;
}

uint32_t stack_namer_name(const struct raw_stack *stack)
{
    /* Filled from the end, as raw frames come innermost first. */
    static uint32_t frames[STACK_MAX_DEPTH];
    uint32_t *const end = frames + STACK_MAX_DEPTH;
    uint32_t *first = end;
    bool truncated = false;
    namer.epoch = stack->epoch;
    prefetch(stack);
    for (const struct raw_frame *raw = stack->frames; raw < stack->frames + stack->depth && !truncated;
         raw++) {
        const uint32_t *expansion = raw->kind == RAW_COMPILED ? compiled_frames(*raw) : NULL;
        uint32_t single[] = { 1, 0 };
        if (!expansion) {
            single[1] = raw->kind == RAW_COMPILED ? marker_frame(MARKER_UNLOADED) : single_frame(*raw);
            expansion = single;
        }
        if (stack->virtual_only && namer.continuation_entry &&
            writer_frame(namer.writer, namer.continuation_entry, 0) == expansion[1])
            break;
        for (uint32_t i = 1; i <= expansion[0] && !truncated; i++) {
            truncated = end - first == STACK_DEPTH_LIMIT;
            *--first = truncated ? marker_frame(MARKER_TRUNCATED) : expansion[i];
        }
    }
    if (stack->root)
        *--first = marker_frame(stack->root);
    const uint32_t *last = stack->from_hook ? end_below_hook(first, end, stack->constructed) : end;
    return writer_stack(namer.writer, first, (size_t)(last - first));
}
