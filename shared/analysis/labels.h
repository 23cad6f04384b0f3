/* The names of rows and tree nodes. Equal labels are one object, which lives as long as its analyzer. */
#pragma once

#include "base/buffer.h"
#include "recording/model.h"

enum label_kind {
    LABEL_APPLICATION,
    LABEL_LIBRARY, /* a well-known framework */
    LABEL_JDK,
    LABEL_NATIVE,
    LABEL_GC, /* this and the next two are the markers at the root of the JVM's own stacks */
    LABEL_JIT,
    LABEL_VM,      /* also the agent's */
    LABEL_MARKER,  /* [lost], [truncated] and their like */
    LABEL_SUBJECT, /* an allocated class, a lock or a statement, in brackets */
    LABEL_GROUP,   /* a thread, a pool or a state */
};

/* The texts are as recorded: pass them through base/text.h on their way to a terminal. */
struct label {
    uint32_t id;
    enum label_kind kind;
    bool folded;       /* stands for a run of library frames that begins with this one */
    const char *name;  /* "shop.Coupons.validate", with ":88" at LEVEL_LINE */
    const char *brief; /* the end of `name`, without the package: "Coupons.validate" */
};

struct labels {
    ARRAY(struct label *) all; /* by id, less one */
    struct strings names;
    struct map ids;
};

/* Returns the id, or 0 when memory runs out. `brief` is an offset into the name. */
uint32_t labels_intern(struct labels *labels, const char *name, size_t brief, enum label_kind kind,
                       bool folded);
void labels_release(struct labels *labels);

static inline const struct label *labels_get(const struct labels *labels, uint32_t id)
{
    return labels->all.items[id - 1];
}

enum label_kind method_label_kind(const struct symbols *symbols, uint32_t method);
/* Appends "pkg.Class.method", and ":LINE" unless `line` is 0. Returns the length of "pkg.". */
size_t method_append_name(struct buffer *out, const struct symbols *symbols, uint32_t method, uint32_t line);
/* Appends a pattern for a query's `focus`, `ignore` or `fold` that matches this label's frames. */
void label_append_pattern(struct buffer *out, const struct label *label);
