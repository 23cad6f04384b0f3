#include "analysis/query.h"

#include "analysis/categories.h"
#include "analysis/liveness.h"
#include "analysis/patterns.h"
#include "base/choice.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

const char *const level_names[LEVELS] = { "method", "line",  "class",   "package", "thread",
                                          "pool",   "state", "subject", "category" };
const char *const frame_mode_names[FRAME_MODES] = { "all", "java", "app" };
const char *const state_names[THREAD_STATES] = { "all", "running", "blocked", "waiting", "io" };

enum { MOST_KINDS = 64 };

/* Leaves the choice as it is if there is no text. */
static bool choose(const char *what, const char *text, const char *const *names, size_t count, int *choice,
                   struct error *error)
{
    return !text || (*choice = choice_find(what, text, names, count, sizeof *names, error)) >= 0;
}

static bool parse_choices(const struct query_flags *flags, struct query *query, struct error *error)
{
    int state = query->state, level = query->level, frames = query->frames;
    if (!choose("--state", flags->state, state_names, THREAD_STATES, &state, error) ||
        !choose("--by", flags->by, level_names, LEVELS, &level, error) ||
        !choose("--frames", flags->frames, frame_mode_names, FRAME_MODES, &frames, error))
        return false;
    query->state = state;
    query->level = level;
    query->frames = frames;
    if (flags->profiled && (flags->from || flags->to))
        return fail(error, "--profiled is a range of its own; leave out --from and --to");
    if (state > STATE_RUNNING && flags->kind && strcasecmp(flags->kind, KIND_WALL))
        return fail(error, "only wall time has the state '%s'; use --kind wall", flags->state);
    return categories_check(flags->categories, flags->category, error);
}

bool query_check(const struct query_flags *flags, struct error *error)
{
    static const struct recording empty;
    struct query query = QUERY_DEFAULT;
    int64_t time;
    return parse_choices(flags, &query, error) &&
           (!flags->from || time_parse(&empty, flags->from, &time, error)) &&
           (!flags->to || time_parse(&empty, flags->to, &time, error));
}

static bool parse_kind(const char *text, const struct recording *recording, struct query *query,
                       struct error *error)
{
    const char *kinds[MOST_KINDS];
    size_t count = query_kinds(recording, kinds, COUNT_OF(kinds));
    int choice = choice_find("recorded --kind", text, kinds, count, sizeof *kinds, error);
    if (choice >= 0)
        query->kind = kinds[choice];
    return choice >= 0;
}

static bool profiled_range(const struct recording *recording, struct range *range, struct error *error)
{
    json_object *status = recording_document(recording, "status");
    if (!json_get(status, "profiledFrom"))
        return fail(error, "CPU profiling was never started in this recording; leave out --profiled");
    int64_t to = json_get(status, "profiledTo") ? json_get_int(status, "profiledTo") : RANGE_ALL.to;
    *range = range_overlap(RANGE_ALL,
                           (struct range){ MIN(json_get_int(status, "profiledFrom"), RANGE_ALL.to), to });
    return true;
}

static void take_text(const char **field, const char *flag)
{
    if (flag)
        *field = flag;
}

bool query_parse(const struct query_flags *flags, const struct recording *recording, struct query *query,
                 struct error *error)
{
    if (!parse_choices(flags, query, error) ||
        (flags->kind && !parse_kind(flags->kind, recording, query, error)))
        return false;
    if (!flags->kind && (query->state > STATE_RUNNING || query->level == LEVEL_STATE))
        query->kind = KIND_WALL;
    if (flags->profiled && !profiled_range(recording, &query->range, error))
        return false;
    if ((flags->from || flags->to) && !range_parse(recording, flags->from, flags->to, &query->range, error))
        return false;
    take_text(&query->threads, flags->threads);
    take_text(&query->pool, flags->pool);
    take_text(&query->focus, flags->focus);
    take_text(&query->ignore, flags->ignore);
    take_text(&query->fold, flags->fold);
    take_text(&query->subjects, flags->subjects);
    take_text(&query->categories, flags->categories);
    take_text(&query->category, flags->category);
    query->count |= flags->count;
    return true;
}

static bool names_java_id(const char *patterns, const struct thread *thread)
{
    char id[24];
    snprintf(id, sizeof id, "#%" PRIu64, thread->java_id);
    return patterns_list(patterns, id);
}

bool query_takes_thread(const struct query *query, const struct recording *recording, uint32_t thread)
{
    if (query->thread && thread != query->thread)
        return false;
    const char *name = thread ? recording->threads.items[thread].name : "";
    if (patterns_given(query->threads) && !patterns_match_name(query->threads, name) &&
        !names_java_id(query->threads, &recording->threads.items[thread]))
        return false;
    if (!patterns_given(query->pool))
        return true;
    char pool[POOL_NAME_SIZE];
    pool_name(name, pool);
    return !strcmp(pool, query->pool);
}

size_t query_kinds(const struct recording *recording, const char **kinds, size_t capacity)
{
    static const char *const always[] = { KIND_CPU, KIND_WALL };
    size_t count = 0;
    for (; count < MIN(COUNT_OF(always), capacity); count++)
        kinds[count] = always[count];
    for (size_t i = 0; i < recording->channels.count && count < capacity; i++) {
        const struct channel *channel = &recording->channels.items[i];
        if (channel->type == CHANNEL_SAMPLES && strcmp(channel->name, KIND_CPU) &&
            strcmp(channel->name, KIND_THREAD_CPU) && strcmp(channel->name, KIND_THREAD_ALLOC))
            kinds[count++] = channel->name;
    }
    return count;
}

static const struct channel *kind_channel(const struct query *query, const struct recording *recording)
{
    uint32_t channel = recording_channel(recording, CHANNEL_SAMPLES, query->kind);
    return channel == NO_CHANNEL ? NULL : &recording->channels.items[channel];
}

const char *query_unit(const struct query *query, const struct recording *recording)
{
    const struct channel *channel = kind_channel(query, recording);
    return query->count ? UNIT_COUNT : channel ? channel->unit : UNIT_MICROSECONDS;
}

const char *query_title(const struct query *query, const struct recording *recording)
{
    if (!strcmp(query->kind, KIND_CPU))
        return "CPU time";
    if (!strcmp(query->kind, KIND_WALL))
        return "wall time";
    if (allocation_precision(recording, query->kind) == PRECISION_ESTIMATED)
        return estimate_title(query->kind);
    const struct channel *channel = kind_channel(query, recording);
    return channel && *channel->label ? channel->label : query->kind;
}

/* Whether the digits number a thread, rather than being part of a word such as "C2", "G1" or "log4j". */
static bool is_ordinal(const char *name, const char *first, const char *end)
{
    if (isalpha((unsigned char)*end))
        return false;
    return first == name || !isupper((unsigned char)first[-1]) || !*end;
}

void pool_name(const char *thread_name, char pool[POOL_NAME_SIZE])
{
    const char *first = NULL, *end = NULL;
    for (const char *at = thread_name; *(at += strcspn(at, "0123456789"));) {
        const char *after = at + strspn(at, "0123456789");
        if (is_ordinal(thread_name, at, after)) {
            first = at;
            end = after;
        }
        at = after;
    }
    if (first)
        snprintf(pool, POOL_NAME_SIZE, "%.*s*%s", (int)(first - thread_name), thread_name, end);
    else
        snprintf(pool, POOL_NAME_SIZE, "%s", thread_name);
}
