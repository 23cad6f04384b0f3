/* Applies the installed sets' rules to one class. */
#pragma once

#include "instrument/hooks.h"
#include "instrument/rewrite/calls.h"

enum { MAX_HOOK_SETS = MAX_HOOKS_PER_METHOD };

/* A class as the JVM offers it: loaded, about to be, or both when it is retransformed. */
struct offered_class {
    JNIEnv *jni;
    jclass loaded;
    jobject loader;
    char name[NAME_BYTES];
    bool in_jdk;
    uint64_t key; /* of its name and its loader */
};

/* `internal_name` is as pkg/Class, or NULL to ask the loaded class. False for one that is never rewritten. */
bool transform_identify(struct offered_class *class, const char *internal_name);
/* Whether the set may have a hook for a loaded class. */
bool transform_concerns(const struct offered_class *class, const struct hook_set *set);

struct transformation {
    const struct hook_set *sets[MAX_HOOK_SETS];
    size_t set_count;
    /* Results, by set. */
    bool concerned[MAX_HOOK_SETS];
    uint32_t methods[MAX_HOOK_SETS];
    struct buffer bytes; /* empty if the class stays as it is; the caller releases it */
};

void transform(const struct offered_class *class, const uint8_t *bytes, size_t length,
               struct transformation *transformation);
