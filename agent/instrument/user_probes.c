#include "instrument/user_probes.h"

#include "instrument/hooks.h"
#include "instrument/method_patterns.h"
#include "instrument/probe_runtime.h"
#include "instrument/rewrite/descriptor.h"

#include <ctype.h>
#include <fnmatch.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum { MOST_NAMES = 16384 };

/* Hooks stay in for good, so this is never freed. */
struct user_probe {
    enum probe probe;
    int argument;
    char patterns[METHOD_PATTERNS_BYTES];
    struct hook hook;
    struct hook_rule rule;
    struct hook_set set;
    struct strings names;
    const char *_Atomic methods[MOST_NAMES]; /* by their id among the names */
};

static struct user_probe *_Atomic user_probes[MAX_PROBES];
static pthread_mutex_t adding = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t naming = PTHREAD_MUTEX_INITIALIZER;

/* The hooks themselves run on these. */
static const char *const out_of_reach[] = { "java.lang.*", "jdk.internal.*", "sun.misc.*" };

static bool is_out_of_reach(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(out_of_reach); i++)
        if (fnmatch(out_of_reach[i], name, 0) == 0)
            return true;
    return false;
}

static bool wants_class(const struct hook_set *set, const struct hooked_class *class)
{
    const struct user_probe *own = set->context;
    return !is_out_of_reach(class->name) && method_patterns_may_match(own->patterns, class->name);
}

/* Overloads share a number, and so do the copies of a class in several loaders. 0 past the limit. */
static uint32_t number_of(struct user_probe *own, const struct hooked_method *method)
{
    char name[2 * NAME_BYTES];
    snprintf(name, sizeof name, "%s.%s", method->class->name, method->name);
    pthread_mutex_lock(&naming);
    uint32_t number = own->names.texts.count + 1 < MOST_NAMES ? strings_intern_text(&own->names, name) : 0;
    atomic_store(&own->methods[number], number ? strings_text(&own->names, number) : NULL);
    pthread_mutex_unlock(&naming);
    return number;
}

/* A method that lacks the argument, or takes a floating-point number there, goes by its name. */
static enum probe_action action_for(const char *descriptor, int argument)
{
    FOR_EACH_PARAMETER (type, descriptor) {
        enum value_kind kind = type_kind(type);
        if (argument-- == 0)
            return kind == VALUE_REFERENCE ? ACT_OBJECT : kind <= VALUE_LONG ? ACT_NUMBER : ACT_CALL;
    }
    return ACT_CALL;
}

static bool wants_method(const struct hook_set *set, const struct hooked_method *method,
                         struct hook_choice *choice)
{
    struct user_probe *own = set->context;
    if (!method_patterns_match(own->patterns, method->class->name, method->name))
        return false;
    choice->site =
        PROBE_SITE(own->probe, action_for(method->descriptor, own->argument), number_of(own, method));
    return true;
}

const char *user_probe_method(enum probe probe, size_t number)
{
    const char *name = atomic_load(&atomic_load(&user_probes[probe])->methods[number]);
    return name ? name : SUBJECT_OTHERS;
}

static bool check_name(const char *name, struct error *error)
{
    bool plain = isalpha((unsigned char)*name) && strlen(name) < PROBE_NAME_BYTES;
    for (const char *at = name; *at; at++)
        plain &= isalnum((unsigned char)*at) || *at == '_' || *at == '-';
    return plain ||
           fail(error, "\"%.64s\" cannot name a probe: use a letter, then up to %d letters, digits, _ or -",
                name, PROBE_NAME_BYTES - 2);
}

static bool add(const char *name, const char *patterns, int argument, enum probe *probe, struct error *error)
{
    for (*probe = 0; *probe < probes_count(); ++*probe) {
        const struct user_probe *own = atomic_load(&user_probes[*probe]);
        if (strcasecmp(probe_name(*probe), name) == 0)
            return (own && own->argument == argument && strcmp(own->patterns, patterns) == 0) ||
                   fail(error, "there is already a probe \"%s\"; choose another name", probe_name(*probe));
    }
    for (enum table table = 0; table < event_tables_count(); table++)
        if (strcasecmp(event_table_name(table), name) == 0)
            return fail(error, "there is already a table \"%s\"; choose another name", name);
    if (*probe == MAX_PROBES)
        return fail(error, "there is room for %d probes of your own, and all are taken",
                    MAX_PROBES - BUILT_IN_PROBES);
    struct user_probe *own = calloc(1, sizeof *own);
    if (!own)
        return fail(error, "out of memory");
    own->probe = *probe;
    own->argument = argument;
    snprintf(own->patterns, sizeof own->patterns, "%s", patterns);
    own->hook = (struct hook)PROBE_HOOK(HOOK_THIS, MAX(argument, 0), MAX(argument, 0), "J");
    own->rule = (struct hook_rule){ .hook = &own->hook };
    own->set = (struct hook_set){ "user's probe", &own->rule, 1, wants_class, wants_method, own };
    atomic_store(&user_probes[*probe], own);
    probes_add(name, argument == NO_ARGUMENT ? "Method" : "Argument", &own->set);
    return true;
}

bool user_probe_add(const char *name, const char *patterns, int argument, enum probe *probe,
                    struct error *error)
{
    if (!check_name(name, error) || !method_patterns_check(patterns, error))
        return false;
    if (is_out_of_reach(patterns))
        return fail(
            error,
            "\"%.80s\" cannot be probed: the hooks themselves run on java.lang, jdk.internal and sun.misc",
            patterns);
    pthread_mutex_lock(&adding);
    bool added = add(name, patterns, argument, probe, error);
    pthread_mutex_unlock(&adding);
    return added;
}
