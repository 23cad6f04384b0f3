/* Stack map frames: read out in full, and written back with more locals. No class is loaded to do so. */
#pragma once

#include "instrument/rewrite/class_file.h"

enum type_tag {
    TYPE_TOP,
    TYPE_INT,
    TYPE_FLOAT,
    TYPE_DOUBLE,
    TYPE_LONG,
    TYPE_NULL,
    TYPE_UNFINISHED_THIS,
    TYPE_OBJECT,    /* with its class's constant */
    TYPE_UNFINISHED /* with the offset of its `new` */
};

struct frame_type {
    uint16_t tag;
    uint16_t value;
};

typedef ARRAY(struct frame_type) frame_types;

struct stack_frame {
    size_t offset;
    frame_types locals;
    frame_types stack;
};

/* Of a type as a descriptor spells it. */
struct frame_type frame_type_of(struct class_file *class, const char *type);
void stack_frame_release(struct stack_frame *frame);

struct frame_reader {
    struct reader in;
    size_t left;
    bool begun;
    struct stack_frame frame; /* the reader's user releases it */
};

void frame_reader_init(struct frame_reader *reader, struct class_file *class,
                       const struct class_method *method, struct reader table);
/* Moves `frame` on. False at the end, or with `in.failed` if the table is malformed. */
bool frame_reader_next(struct frame_reader *reader);

/* Zeroed but for the first three fields. */
struct frame_writer {
    struct buffer *out;
    size_t own_slots;         /* the method's own locals, which are padded to so many slots */
    const frame_types *added; /* and followed by these */
    size_t count;
    size_t last_offset;
    struct buffer last_locals;
    struct buffer locals;
};

/* Offsets must rise. False if the frame has more locals than the method. */
bool frame_writer_put(struct frame_writer *writer, const struct stack_frame *frame);
void frame_writer_release(struct frame_writer *writer);
