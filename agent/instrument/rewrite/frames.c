#include "instrument/rewrite/frames.h"

#include "instrument/rewrite/descriptor.h"

enum frame_form {
    FORM_ONE_ITEM = 64,
    FORM_RESERVED = 128,
    FORM_ONE_ITEM_EXTENDED = 247,
    FORM_SAME_EXTENDED = 251, /* those just below drop locals, and those just above add some */
    FORM_FULL = 255,
};

struct frame_type frame_type_of(struct class_file *class, const char *type)
{
    static const uint16_t tags[] = { TYPE_INT, TYPE_LONG, TYPE_FLOAT, TYPE_DOUBLE, TYPE_OBJECT, TYPE_TOP };
    struct frame_type result = { tags[type_kind(type)] };
    size_t length = (size_t)(type_end(type) - type);
    if (*type == 'L' && length >= 2)
        result.value = class_add_class(class, type + 1, length - 2);
    else if (*type == '[')
        result.value = class_add_class(class, type, length);
    return result;
}

void stack_frame_release(struct stack_frame *frame)
{
    array_release(&frame->locals);
    array_release(&frame->stack);
}

static void push(struct frame_reader *reader, frame_types *types, struct frame_type type)
{
    if (type.tag > TYPE_UNFINISHED || !array_push(types, type))
        reader->in.failed = true;
}

void frame_reader_init(struct frame_reader *reader, struct class_file *class,
                       const struct class_method *method, struct reader table)
{
    *reader = (struct frame_reader){ .in = table };
    reader->left = reader_left(&table) ? read_u2(&reader->in) : 0;
    if (!reader->left)
        return;
    if (strcmp(method->name, "<init>") == 0)
        push(reader, &reader->frame.locals, (struct frame_type){ TYPE_UNFINISHED_THIS });
    else if (!(method->access & ACCESS_STATIC))
        push(reader, &reader->frame.locals, (struct frame_type){ TYPE_OBJECT, class->this_class });
    FOR_EACH_PARAMETER (type, method->descriptor)
        push(reader, &reader->frame.locals, frame_type_of(class, type));
}

static void read_types(struct frame_reader *reader, frame_types *types, size_t count)
{
    for (; count && !reader->in.failed; count--) {
        uint8_t tag = read_u1(&reader->in);
        push(reader, types, (struct frame_type){ tag, tag >= TYPE_OBJECT ? read_u2(&reader->in) : 0 });
    }
}

bool frame_reader_next(struct frame_reader *reader)
{
    if (!reader->left || reader->in.failed)
        return false;
    struct stack_frame *frame = &reader->frame;
    unsigned form = read_u1(&reader->in);
    frame->offset += reader->begun + (form < FORM_RESERVED ? form % FORM_ONE_ITEM : read_u2(&reader->in));
    frame->stack.count = 0;
    reader->begun = true;
    reader->left--;
    if (form == FORM_FULL) {
        frame->locals.count = 0;
        read_types(reader, &frame->locals, read_u2(&reader->in));
        read_types(reader, &frame->stack, read_u2(&reader->in));
    } else if (form >= FORM_SAME_EXTENDED) {
        read_types(reader, &frame->locals, form - FORM_SAME_EXTENDED);
    } else if (form > FORM_ONE_ITEM_EXTENDED && frame->locals.count >= FORM_SAME_EXTENDED - form) {
        frame->locals.count -= FORM_SAME_EXTENDED - form;
    } else if (form == FORM_ONE_ITEM_EXTENDED || form < FORM_RESERVED) {
        read_types(reader, &frame->stack, form >= FORM_ONE_ITEM);
    } else {
        reader->in.failed = true;
    }
    return !reader->in.failed;
}

/* Returns the slots that they take. */
static size_t put_types(struct buffer *out, const frame_types *types)
{
    size_t slots = 0;
    for (size_t i = 0; i < types->count; i++) {
        struct frame_type type = types->items[i];
        put_u1(out, type.tag);
        if (type.tag >= TYPE_OBJECT)
            put_u2(out, type.value);
        slots += type.tag == TYPE_LONG || type.tag == TYPE_DOUBLE ? 2 : 1;
    }
    return slots;
}

static bool encode_locals(struct frame_writer *writer, const frame_types *own)
{
    struct buffer *out = &writer->locals;
    buffer_clear(out);
    put_u2(out, 0);
    size_t slots = put_types(out, own);
    if (slots > writer->own_slots)
        return false;
    size_t padding = writer->added->count ? writer->own_slots - slots : 0;
    for (size_t i = 0; i < padding; i++)
        put_u1(out, TYPE_TOP);
    put_types(out, writer->added);
    patch_u2(out, 0, own->count + padding + writer->added->count);
    return !out->failed;
}

bool frame_writer_put(struct frame_writer *writer, const struct stack_frame *frame)
{
    if (!encode_locals(writer, &frame->locals))
        return false;
    struct buffer *out = writer->out;
    struct buffer locals = writer->locals;
    size_t delta = frame->offset - writer->last_offset - (writer->count != 0);
    if (frame->stack.count <= 1 && locals.length == writer->last_locals.length &&
        memcmp(locals.data, writer->last_locals.data, locals.length) == 0) {
        put_u1(out, frame->stack.count ? FORM_ONE_ITEM_EXTENDED : FORM_SAME_EXTENDED);
        put_u2(out, delta);
    } else {
        put_u1(out, FORM_FULL);
        put_u2(out, delta);
        buffer_append(out, locals.data, locals.length);
        put_u2(out, frame->stack.count);
    }
    put_types(out, &frame->stack);
    writer->locals = writer->last_locals;
    writer->last_locals = locals;
    writer->last_offset = frame->offset;
    writer->count++;
    return true;
}

void frame_writer_release(struct frame_writer *writer)
{
    buffer_release(&writer->last_locals);
    buffer_release(&writer->locals);
}
