/* The answers that a heap gives unasked: where memory piles up, and in which classes. It borrows nothing, so
 * it can outlive its heap, as the baseline of a comparison does. */
#pragma once

#include "heap/heap.h"

enum { RETAINER_CONTENTS = 3 };

/* An object below which memory fans out. No retainer lies inside another. */
struct retainer {
    uint32_t object;
    const char *name;  /* as describe_object has it */
    const char *owner; /* as describe_owner has it */
    uint64_t key;      /* stands for the same place in another dump of the program */
    struct heap_totals totals;
    int64_t change; /* of the retained size */
    struct content {
        const char *name; /* NULL if there are fewer classes */
        int64_t count, shallow;
    } contents[RETAINER_CONTENTS]; /* the classes that take most of it */
};

/* All classes of one name. */
struct class_row {
    const char *name;
    struct heap_totals totals, change;
};

struct survey {
    struct strings texts;
    struct heap_totals reachable, change;
    bool compared;
    ARRAY(struct retainer) retainers; /* the largest first; after a comparison, what grew most */
    ARRAY(struct class_row) classes;  /* likewise, by their shallow size */
};

/* `survey` starts zeroed, and must be released whatever the outcome. */
bool survey_take(struct survey *survey, const struct heap *heap, struct progress *progress,
                 struct error *error);
/* Fills in the changes since the baseline, and adds the classes that only it has. */
bool survey_compare(struct survey *survey, const struct survey *baseline, struct error *error);
void survey_release(struct survey *survey);

struct mapping;

/* From now on survey_file restores the names of classes and fields. Either may be NULL. */
void survey_use_mappings(const struct mapping *own, const struct mapping *of_baseline);
/* Opens a heap and surveys it. With a baseline's path, that dump is surveyed and freed first. */
struct heap *survey_file(struct survey *survey, const char *path, const char *baseline,
                         struct progress *progress, struct error *error);
