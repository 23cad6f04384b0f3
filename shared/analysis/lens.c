#include "analysis/lens.h"

#include "analysis/libraries.h"
#include "analysis/patterns.h"

#include <string.h>

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

void lens_init(struct lens *lens, const struct recording *recording, struct labels *labels,
               const struct query *query)
{
    *lens = (struct lens){ .recording = recording, .labels = labels, .query = *query };
    struct query *own = &lens->query;
    const char **texts[] = { &own->kind, &own->threads,  &own->pool,       &own->focus,   &own->ignore,
                             &own->fold, &own->subjects, &own->categories, &own->category };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        *texts[i] = strings_text(&lens->texts, strings_intern_text(&lens->texts, or_empty(*texts[i])));
    bool categorizes = own->level == LEVEL_CATEGORY || *own->category;
    lens->failed = lens->texts.failed || (categorizes && !categories_parse(&lens->categories, own->categories,
                                                                           &(struct error){ 0 }));
}

void lens_release(struct lens *lens)
{
    strings_release(&lens->texts);
    array_release(&lens->method_marks);
    array_release(&lens->marks);
    array_release(&lens->frames);
    array_release(&lens->threads);
    array_release(&lens->subjects_taken);
    categories_release(&lens->categories);
    array_release(&lens->method_categories);
    buffer_release(&lens->name);
}

bool lens_serves(const struct lens *lens, const struct query *query)
{
    const struct query *own = &lens->query;
    return !lens->failed && own->thread == query->thread && own->state == query->state &&
           own->level == query->level && own->frames == query->frames && own->count == query->count &&
           !strcmp(own->kind, query->kind) && !strcmp(own->threads, or_empty(query->threads)) &&
           !strcmp(own->pool, or_empty(query->pool)) && !strcmp(own->focus, or_empty(query->focus)) &&
           !strcmp(own->ignore, or_empty(query->ignore)) && !strcmp(own->fold, or_empty(query->fold)) &&
           !strcmp(own->subjects, or_empty(query->subjects)) &&
           !strcmp(own->categories, or_empty(query->categories)) &&
           !strcmp(own->category, or_empty(query->category));
}

/* Most markers stand for Java frames, and so take the weight of native code above them. */
static unsigned rank_of_marker(const char *name, enum frame_mode mode)
{
    if (!strcmp(name, MARKER_UNKNOWN_NATIVE))
        return RANK_NATIVE;
    if (!strcmp(name, MARKER_NATIVE_THREAD))
        return RANK_NATIVE | MARK_MISSING;
    return (mode == FRAMES_APPLICATION ? RANK_PLUMBING : RANK_JDK) | MARK_MISSING;
}

static unsigned rank_of(const struct symbols *symbols, uint32_t method, enum frame_mode mode)
{
    const struct method *entry = &symbols->methods.items[method];
    if (mode == FRAMES_ALL || (mode == FRAMES_JAVA && entry->kind == METHOD_JAVA))
        return RANK_JDK;
    switch (method_label_kind(symbols, method)) {
    case LABEL_APPLICATION:
        return RANK_APPLICATION;
    case LABEL_LIBRARY:
        return RANK_LIBRARY;
    case LABEL_JDK:
        return class_is_plumbing(strings_text(&symbols->strings, entry->owner)) ? RANK_PLUMBING : RANK_JDK;
    case LABEL_NATIVE:
        return RANK_NATIVE;
    case LABEL_MARKER:
        return rank_of_marker(strings_text(&symbols->strings, entry->name), mode);
    default:
        return RANK_JVM;
    }
}

static bool method_matches(const char *patterns, const char *name, const char *brief, const char *library)
{
    return *patterns && (patterns_match_frame(patterns, name, brief) ||
                         (*library && patterns_match_frame(patterns, library, library)));
}

static void add_category(struct lens *lens, const char *name, const char *brief, const char *library)
{
    size_t at = 0, count = lens->categories.rules.count;
    while (at < count && !method_matches(lens->categories.rules.items[at].patterns, name, brief, library))
        at++;
    lens->failed |= !array_push(&lens->method_categories, at < count ? at + 1 : 0);
}

static uint16_t mark_method(struct lens *lens, uint32_t method)
{
    const struct query *query = &lens->query;
    const struct symbols *symbols = &lens->recording->symbols;
    unsigned marks = rank_of(symbols, method, query->frames);
    if (!*query->focus && !*query->ignore && !*query->fold && !lens->categories.rules.count)
        return marks;
    buffer_clear(&lens->name);
    size_t package = method_append_name(&lens->name, symbols, method, 0);
    if (lens->name.failed) {
        lens->failed = true;
        return marks;
    }
    const struct method *entry = &symbols->methods.items[method];
    const char *name = buffer_text(&lens->name), *brief = name + package;
    const char *library = entry->kind == METHOD_NATIVE ? strings_text(&symbols->strings, entry->owner) : "";
    if (lens->categories.rules.count)
        add_category(lens, name, brief, library);
    return (method_matches(query->fold, name, brief, library) ? 0 : marks) |
           (method_matches(query->focus, name, brief, library) ? MARK_FOCUS : 0) |
           (method_matches(query->ignore, name, brief, library) ? MARK_IGNORE : 0);
}

static bool update_threads(struct lens *lens)
{
    const struct recording *recording = lens->recording;
    bool by_name = lens->query.level == LEVEL_THREAD || lens->query.level == LEVEL_POOL, still_right = true;
    for (size_t i = 0; i < recording->threads.count; i++) {
        struct lens_thread *thread = &lens->threads.items[i];
        const char *name = recording->threads.items[i].name;
        bool known = i < lens->threads.count;
        if (known && thread->name == name)
            continue;
        bool taken = query_takes_thread(&lens->query, recording, i);
        if (known && (by_name || taken != thread->taken))
            still_right = false;
        *thread = (struct lens_thread){ .name = name, .taken = taken };
    }
    lens->threads.count = recording->threads.count;
    return still_right;
}

static void update_subjects(struct lens *lens)
{
    const struct strings *strings = &lens->recording->symbols.strings;
    for (size_t i = lens->subjects_taken.count; i <= strings->texts.count && !lens->failed; i++)
        lens->failed = !array_push(&lens->subjects_taken,
                                   i && patterns_match_name(lens->query.subjects, strings_text(strings, i)));
}

bool lens_prepare(struct lens *lens)
{
    enum { METHODS_PER_STEP = 128 };
    size_t end = lens->method_marks.count + METHODS_PER_STEP;
    if (end >= lens->recording->symbols.methods.count || !array_reserve(&lens->method_marks, end))
        return false;
    for (; lens->method_marks.count < end; lens->method_marks.count++)
        lens->method_marks.items[lens->method_marks.count] = mark_method(lens, lens->method_marks.count);
    return !lens->failed;
}

bool lens_update(struct lens *lens)
{
    const struct symbols *symbols = &lens->recording->symbols;
    if (!array_reserve(&lens->method_marks, symbols->methods.count) ||
        !array_reserve(&lens->marks, symbols->frames.count) ||
        !array_reserve(&lens->frames, symbols->frames.count) ||
        !array_reserve(&lens->threads, lens->recording->threads.count)) {
        lens->failed = true;
        return false;
    }
    for (size_t i = lens->method_marks.count; i < symbols->methods.count; i++)
        lens->method_marks.items[i] = mark_method(lens, i);
    lens->method_marks.count = symbols->methods.count;
    for (size_t i = lens->marks.count; i < symbols->frames.count; i++) {
        lens->marks.items[i] = lens->method_marks.items[symbols->frames.items[i].method];
        lens->frames.items[i] = (struct lens_frame){ 0 };
    }
    lens->marks.count = lens->frames.count = symbols->frames.count;
    if (*lens->query.subjects)
        update_subjects(lens);
    return update_threads(lens);
}

static uint32_t intern(struct lens *lens, const char *name, size_t brief, enum label_kind kind, bool folded)
{
    uint32_t label = lens->name.failed ? 0 : labels_intern(lens->labels, name, brief, kind, folded);
    lens->failed |= !label;
    return label;
}

/* Appends the frame's name at the query's level, and returns where its brief form starts. */
static size_t append_frame_name(struct lens *lens, struct frame frame)
{
    const struct symbols *symbols = &lens->recording->symbols;
    const struct method *method = &symbols->methods.items[frame.method];
    const char *owner = strings_text(&symbols->strings, method->owner);
    enum level level = lens->query.level;
    if (level < LEVEL_CLASS || !*owner)
        return method_append_name(&lens->name, symbols, frame.method, level == LEVEL_LINE ? frame.line : 0);
    size_t package = method->kind == METHOD_JAVA ? class_package_length(owner) : 0;
    if (level == LEVEL_CLASS || method->kind != METHOD_JAVA) {
        buffer_append(&lens->name, owner, strlen(owner));
        return package ? package + 1 : 0;
    }
    if (package)
        buffer_append(&lens->name, owner, package);
    else
        buffer_printf(&lens->name, "(default package)");
    return 0;
}

uint32_t lens_make_frame_label(struct lens *lens, uint32_t frame, bool folded)
{
    const struct symbols *symbols = &lens->recording->symbols;
    struct frame entry = symbols->frames.items[frame];
    buffer_clear(&lens->name);
    size_t brief = append_frame_name(lens, entry);
    uint32_t label =
        intern(lens, buffer_text(&lens->name), brief, method_label_kind(symbols, entry.method), folded);
    return lens->frames.items[frame].labels[folded] = label;
}

uint32_t lens_subject_label(struct lens *lens, uint32_t subject)
{
    buffer_clear(&lens->name);
    buffer_printf(&lens->name, "[%s]", recording_text(lens->recording, subject));
    return intern(lens, buffer_text(&lens->name), 0, LABEL_SUBJECT, false);
}

uint32_t lens_named_group_label(struct lens *lens, const char *name)
{
    return intern(lens, name, 0, LABEL_GROUP, false);
}

uint32_t lens_group_label(struct lens *lens, uint32_t thread, enum thread_state state)
{
    if (lens->query.level == LEVEL_STATE)
        return lens_named_group_label(lens, state_names[state]);
    struct lens_thread *entry = &lens->threads.items[thread];
    if (!entry->label) {
        const char *name = !thread ? "[no thread]" : *entry->name ? entry->name : "[unnamed]";
        char pool[POOL_NAME_SIZE];
        pool_name(name, pool);
        entry->label = intern(lens, lens->query.level == LEVEL_POOL ? pool : name, 0, LABEL_GROUP, false);
    }
    return entry->label;
}

uint32_t lens_no_stack_label(struct lens *lens)
{
    return intern(lens, "[no stack]", 0, LABEL_MARKER, false);
}

const struct lens_frame *lens_frame_library(struct lens *lens, uint32_t frame)
{
    struct lens_frame *entry = &lens->frames.items[frame];
    if (!entry->library_known) {
        const struct symbols *symbols = &lens->recording->symbols;
        const struct method *method = &symbols->methods.items[symbols->frames.items[frame].method];
        const char *owner = strings_text(&symbols->strings, method->owner);
        bool java = method->kind == METHOD_JAVA;
        entry->library =
            strings_intern(&lens->labels->names, owner, java ? class_library_length(owner) : strlen(owner));
        entry->basic = java && class_is_basic(owner);
        entry->library_known = true;
    }
    return entry;
}
