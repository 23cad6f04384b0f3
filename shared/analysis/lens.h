/* Internal. A query without its range, worked out for each frame and thread of a recording. */
#pragma once

#include "analysis/categories.h"
#include "analysis/labels.h"
#include "analysis/query.h"

/* A frame's marks. It has one rank, or none if a pattern folds it. The highest rank on a stack decides which
 * frames are that stack's own: so code that runs wholly inside a framework still gets useful rows. */
enum {
    RANK_NATIVE = 1,
    RANK_PLUMBING = 2,
    RANK_JDK = 4,
    RANK_LIBRARY = 8,
    RANK_APPLICATION = 16,
    RANK_JVM = 32,
    RANKS = 63,
    MARK_FOCUS = 64,
    MARK_IGNORE = 128,
    MARK_MISSING = 256, /* says that frames are missing, so it is shown whatever its rank */
};

/* Filled in on first use. */
struct lens_frame {
    uint32_t labels[2]; /* by whether it is folded */
    uint32_t library;   /* a string among the labels' names */
    bool library_known;
    bool basic;
};

struct lens_thread {
    const char *name; /* as it was when the other two were worked out */
    uint32_t label;
    bool taken;
};

struct lens {
    const struct recording *recording;
    struct labels *labels;
    struct query query;
    struct strings texts; /* owns the query's */
    ARRAY(uint16_t) method_marks;
    ARRAY(uint16_t) marks; /* by frame */
    ARRAY(struct lens_frame) frames;
    ARRAY(struct lens_thread) threads;
    ARRAY(bool) subjects_taken;   /* by string, if the query filters subjects */
    struct categories categories; /* these two are empty unless the query needs them */
    ARRAY(uint8_t) method_categories;
    struct buffer name;
    bool failed; /* memory ran out */
};

void lens_init(struct lens *lens, const struct recording *recording, struct labels *labels,
               const struct query *query);
void lens_release(struct lens *lens);
bool lens_serves(const struct lens *lens, const struct query *query);
/* A step of lens_update's matching of patterns. Returns false once little of it is left. */
bool lens_prepare(struct lens *lens);
/* Takes in new frames and threads. Returns false if a thread's new name makes earlier results wrong. */
bool lens_update(struct lens *lens);

/* All of these yield 0, and set `failed`, when memory runs out. */
uint32_t lens_make_frame_label(struct lens *lens, uint32_t frame, bool folded);
uint32_t lens_subject_label(struct lens *lens, uint32_t subject);
uint32_t lens_group_label(struct lens *lens, uint32_t thread, enum thread_state state);
uint32_t lens_named_group_label(struct lens *lens, const char *name);
uint32_t lens_no_stack_label(struct lens *lens);
const struct lens_frame *lens_frame_library(struct lens *lens, uint32_t frame);

static inline uint32_t lens_frame_label(struct lens *lens, uint32_t frame, bool folded)
{
    uint32_t label = lens->frames.items[frame].labels[folded];
    return label ? label : lens_make_frame_label(lens, frame, folded);
}

static inline bool lens_takes_subject(const struct lens *lens, uint32_t subject)
{
    return !*lens->query.subjects || lens->subjects_taken.items[subject];
}

/* As categories_name takes it. Only if the lens has categories. */
static inline unsigned lens_frame_category(const struct lens *lens, uint32_t frame)
{
    return lens->method_categories.items[lens->recording->symbols.frames.items[frame].method];
}

/* A stack's marks are these and all its frames'. They say whether it passes `focus` and `ignore`. */
static inline unsigned lens_root_marks(const struct lens *lens)
{
    return *lens->query.focus ? 0 : MARK_FOCUS;
}

static inline bool marks_pass(unsigned marks)
{
    return (marks & (MARK_FOCUS | MARK_IGNORE)) == MARK_FOCUS;
}

static inline unsigned highest_rank(unsigned marks)
{
    return marks & RANKS ? 1U << (31 - __builtin_clz(marks & RANKS)) : 0;
}
