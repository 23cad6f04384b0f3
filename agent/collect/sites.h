/* Where watched objects came from. A segment's stacks end with it, and objects outlive segments, so these
 * tables have copies. Entry 0 of each is a blank. */
#pragma once

#include "collect/watch_list.h"
#include "recording/writer.h"

struct volume {
    int64_t bytes;
    double objects;
};

static inline void volume_add(struct volume *volume, const struct watched *object)
{
    volume->bytes += object->weight;
    volume->objects += object->count;
}

struct class_totals {
    struct volume allocated;
    struct volume collected;
};

/* One class at one line of the application, by whichever callers: what a leak is blamed on. */
struct origin {
    uint32_t class;
    uint32_t place; /* a string: "pkg.Class.method:12" */
    int64_t first_birth;
    int64_t longest_life; /* at most, among its collected objects */
    int64_t late_deaths;  /* bytes that were collected after they had survived a collection */
};

struct site {
    uint32_t stack; /* of `stacks` */
    uint32_t class;
    uint32_t origin; /* 0 if the table of origins was full */
    uint32_t copy;   /* the stack in the open segment, or 0 */
};

struct sites {
    size_t budget;
    struct strings class_names;
    ARRAY(struct class_totals) classes; /* by name */
    struct strings places;
    ARRAY(struct origin) origins;
    struct map origin_ids;

    struct writer *stacks; /* a segment that is never published */
    ARRAY(struct site) all;
    struct map ids;
    ARRAY(uint8_t) method_ranks;
    uint64_t segment; /* that the copies, and the next two, refer to */
    struct map frames_in, frames_out;
};

bool sites_init(struct sites *sites, size_t budget);
void sites_release(struct sites *sites);
size_t sites_bytes(const struct sites *sites);

uint32_t sites_class(struct sites *sites, const char *name);
/* Both need the history locked. */
uint32_t sites_intern(struct sites *sites, const struct writer *open, uint32_t stack, uint32_t class);
uint32_t sites_open_stack(struct sites *sites, struct writer *open, uint32_t site);

/* The part of the budget that the stacks take. */
double sites_fullness(const struct sites *sites);
/* Drops the sites that no object of the lists has, and numbers the rest anew. */
void sites_compact(struct sites *sites, struct watch_list *lists, size_t count);

static inline const char *site_class_name(const struct sites *sites, uint32_t site)
{
    return strings_text(&sites->class_names, sites->all.items[site].class);
}
