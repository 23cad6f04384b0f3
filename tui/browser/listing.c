#include "browser/listing.h"

#include "base/units.h"
#include "heap/describe.h"
#include "heap/ranking.h"

#include <string.h>

enum { PIECE_ROWS = 100, SECTION_ROWS = 12 };

/* Takes the text out of the buffer. */
static const char *keep(struct listing *listing, struct buffer *text)
{
    uint32_t id = strings_intern_text(&listing->texts, buffer_text(text));
    buffer_release(text);
    return strings_text(&listing->texts, id);
}

static void add(struct listing *listing, struct row row)
{
    const char **texts[] = { &row.label, &row.name, &row.content };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        *texts[i] = *texts[i] ? *texts[i] : "";
    if (!array_reserve(&listing->rows, listing->rows.count + 1))
        return;
    struct row *place = listing->rows.items + listing->next++;
    memmove(place + 1, place, (++listing->rows.count - listing->next) * sizeof row);
    *place = row;
    listing->table.count = listing->rows.count;
}

static void remove_rows(struct listing *listing, size_t first, size_t end)
{
    struct row *rows = listing->rows.items;
    memmove(rows + first, rows + end, (listing->rows.count - end) * sizeof *rows);
    listing->table.count = listing->rows.count -= end - first;
    listing->next = first;
}

static struct row object_row(struct listing *listing, uint32_t object, int indent)
{
    const struct heap *heap = listing->heap;
    struct buffer name = { 0 }, content = { 0 };
    describe_object(heap, object, &name);
    describe_content(heap, object, &content);
    return (struct row){
        ROW_OBJECT,
        indent,
        object,
        .name = keep(listing, &name),
        .content = keep(listing, &content),
        .totals = { 0, object_shallow(heap, object), heap->retained[object] },
        .opens = heap->first_child[object] && listing->kind != LISTING_OBJECT,
    };
}

static const char *slot_label(struct listing *listing, struct slot slot)
{
    struct buffer text = { 0 };
    describe_slot(slot, &text);
    return keep(listing, &text);
}

static void add_more(struct listing *listing, struct row more, int64_t left)
{
    struct buffer text = { 0 };
    if (left <= 0)
        return;
    buffer_printf(&text, "… %s more", format_count(left).text);
    more.name = keep(listing, &text);
    add(listing, more);
}

/* Names the fields by which the parent holds the rows since `first`, in one pass over what may be millions.
 */
static void label_children(struct listing *listing, uint32_t parent, size_t first)
{
    const struct heap *heap = listing->heap;
    struct map places = { 0 };
    for (size_t i = first; i < listing->next; i++)
        if (heap->holder[listing->rows.items[i].object] == parent)
            map_put(&places, listing->rows.items[i].object, i + 1);
    for (struct slots each = slots_of(heap, parent); places.count && slots_next(&each);) {
        uint32_t place = map_get(&places, each.slot.target);
        if (place) {
            listing->rows.items[place - 1].label = slot_label(listing, each.slot);
            map_remove(&places, each.slot.target);
        }
    }
    map_release(&places);
}

/* `more` says which list, and how many of its rows are there already. */
static void add_ranked(struct listing *listing, struct row more, size_t wanted)
{
    const struct heap *heap = listing->heap;
    size_t first = listing->next, most = more.index + wanted;
    struct ranking ranking = more.source == SOURCE_DOMINATED ? ranking_of_dominated(heap, more.object, most)
                             : more.source == SOURCE_INSTANCES
                                 ? ranking_of_instances(heap, listing->title, most)
                                 : ranking_of_referrers(heap, more.object, most);
    more.totals.retained = ranking.all.retained;
    for (size_t i = 0; i < ranking.objects.count; i++) {
        uint32_t object = ranking.objects.items[i];
        more.totals.retained -= heap->retained[object];
        if (i < more.index)
            continue;
        struct row row = object_row(listing, object, more.indent);
        if (more.source == SOURCE_REFERRERS)
            row.label = slot_label(listing, object_link(heap, object, more.object));
        add(listing, row);
    }
    if (more.source == SOURCE_DOMINATED && more.object)
        label_children(listing, more.object, first);
    /* Objects that may lie inside each other have no sum. */
    more.totals.retained *= more.source == SOURCE_DOMINATED;
    more.index = ranking.objects.count;
    add_more(listing, more, ranking.all.count - (int64_t)more.index);
    array_release(&ranking.objects);
}

static void add_slot(struct listing *listing, struct slot slot, int indent)
{
    struct buffer value = { 0 };
    describe_value(slot, &value);
    struct row row = slot.target ? object_row(listing, slot.target, indent)
                                 : (struct row){ ROW_VALUE, indent, .content = keep(listing, &value) };
    buffer_release(&value);
    row.label = slot_label(listing, slot);
    add(listing, row);
}

/* Null elements are left out, and so are the JVM's own links that are null. */
static void add_fields(struct listing *listing, struct row more, size_t wanted)
{
    size_t seen = 0;
    for (struct slots each = slots_of(listing->heap, more.object); slots_next(&each);) {
        struct slot slot = each.slot;
        if (slot.kind == VALUE_REFERENCE && !slot.bits && !slot.target && (!slot.name || *slot.name == '<'))
            continue;
        if (seen++ < more.index)
            continue;
        if (!slot.name && seen > more.index + wanted) {
            more.index += wanted;
            add_more(listing, more, each.object.length - slot.index);
            return;
        }
        add_slot(listing, slot, more.indent);
    }
}

static void add_piece(struct listing *listing, struct row more, size_t wanted)
{
    (more.source == SOURCE_FIELDS ? add_fields : add_ranked)(listing, more, wanted);
}

static struct row list_of(enum row_source source, uint32_t object, int indent)
{
    return (struct row){ ROW_MORE, indent, object, .source = source };
}

void listing_of_retainers(struct listing *listing, const struct survey *survey)
{
    listing->kind = LISTING_RETAINERS;
    listing->title = survey->compared ? "Where memory grew most" : "Where memory piles up";
    for (size_t i = 0; i < survey->retainers.count; i++) {
        const struct retainer *retainer = &survey->retainers.items[i];
        struct row row = object_row(listing, retainer->object, 0);
        struct buffer owner = { 0 };
        buffer_printf(&owner, "%s%s", *retainer->owner ? "in " : "", retainer->owner);
        row.content = keep(listing, &owner);
        row.change.retained = retainer->change;
        row.index = i + 1;
        add(listing, row);
    }
}

void listing_of_classes(struct listing *listing, const struct survey *survey, const char *sought)
{
    listing->kind = LISTING_CLASSES;
    listing->title = "Reachable objects by class";
    listing->table.count = listing->rows.count = listing->next = listing->table.cursor = 0;
    for (size_t i = 0; i < survey->classes.count; i++) {
        const struct class_row *class = &survey->classes.items[i];
        if (text_matches(class->name, sought))
            add(listing, (struct row){ ROW_CLASS, .name = class->name, .totals = class->totals,
                                       .change = class->change });
    }
}

void listing_of_dominators(struct listing *listing)
{
    listing->kind = LISTING_DOMINATORS;
    listing->title = "Each object over all that it alone keeps alive";
    add_piece(listing, list_of(SOURCE_DOMINATED, 0, 0), PIECE_ROWS);
}

void listing_of_inspections(struct listing *listing, const struct inspections *inspections)
{
    listing->kind = LISTING_INSPECTIONS;
    listing->title = "Waste and common leaks";
    listing->inspections = inspections;
    for (size_t i = 0; i < INSPECTIONS; i++) {
        const struct inspection *inspection = &inspections->all[i];
        add(listing, (struct row){ ROW_INSPECTION, .name = inspection->title,
                                   .content = inspection->count ? "" : "none",
                                   .totals = { inspection->count, 0, inspection->bytes },
                                   .opens = inspection->count, .index = i });
    }
}

void listing_of_instances(struct listing *listing, const char *class_name)
{
    listing->kind = LISTING_INSTANCES;
    listing->title = class_name;
    add_piece(listing, list_of(SOURCE_INSTANCES, 0, 0), PIECE_ROWS);
}

static void add_path(struct listing *listing, uint32_t object)
{
    struct path path;
    path_find(listing->heap, object, &path);
    add(listing,
        (struct row){ ROW_HEADING, .name = "Path from a GC root", .content = path.count ? "" : "none" });
    for (size_t i = 0; i < path.count; i++) {
        struct buffer link = { 0 };
        add_more(listing, (struct row){ ROW_NOTE, 1 }, path.steps[i].skipped);
        describe_step(listing->heap, &path.steps[i], &link);
        struct row row = object_row(listing, path.steps[i].object, 1);
        *(i ? &row.label : &row.content) = keep(listing, &link);
        add(listing, row);
    }
}

static void add_section(struct listing *listing, const char *heading, struct row list, size_t rows)
{
    size_t first = listing->next;
    add(listing, (struct row){ ROW_HEADING, .name = heading });
    add_piece(listing, list, rows);
    if (listing->next == first + 1)
        remove_rows(listing, first, listing->next);
}

void listing_of_object(struct listing *listing, uint32_t object)
{
    const struct heap *heap = listing->heap;
    struct object found = object_at(heap, object);
    struct buffer title = { 0 };
    describe_object(heap, object, &title);
    buffer_printf(&title, " at 0x%llx", (unsigned long long)found.id);
    listing->kind = LISTING_OBJECT;
    listing->title = keep(listing, &title);
    add_path(listing, object);
    listing->table.cursor = MAX(listing->next, 1) - 1;
    add_section(listing,
                found.shape == SHAPE_CLASS      ? "Static fields"
                : found.shape == SHAPE_INSTANCE ? "Fields"
                                                : "Elements",
                list_of(SOURCE_FIELDS, object, 1), SECTION_ROWS);
    add_section(listing, "Referred to by", list_of(SOURCE_REFERRERS, object, 1), SECTION_ROWS);
    add_section(listing, "Retains", list_of(SOURCE_DOMINATED, object, 1), SECTION_ROWS);
}

void listing_release(struct listing *listing)
{
    array_release(&listing->rows);
    strings_release(&listing->texts);
}

struct row *listing_row(const struct listing *listing)
{
    return listing->table.cursor < listing->rows.count ? &listing->rows.items[listing->table.cursor] : NULL;
}

static void add_suspects(struct listing *listing, const struct inspection *inspection)
{
    for (size_t i = 0; i < inspection->suspects.count; i++) {
        const struct suspect *suspect = &inspection->suspects.items[i];
        add(listing, (struct row){ ROW_SUSPECT, 1, suspect->example, .name = suspect->text,
                                   .totals = { suspect->count, 0, suspect->bytes } });
    }
}

void listing_open(struct listing *listing)
{
    struct row *row = listing_row(listing);
    if (!row)
        return;
    struct row was = *row;
    listing->next = listing->table.cursor + 1;
    if (was.kind == ROW_MORE) {
        remove_rows(listing, listing->table.cursor, listing->next);
        add_piece(listing, was, PIECE_ROWS);
        listing->table.cursor = MIN(listing->table.cursor, MAX(listing->rows.count, 1) - 1);
    } else if (was.open) {
        listing->table.cursor++;
    } else if ((row->open = was.opens)) {
        if (was.kind == ROW_INSPECTION)
            add_suspects(listing, &listing->inspections->all[was.index]);
        else
            add_piece(listing, list_of(SOURCE_DOMINATED, was.object, was.indent + 1), SECTION_ROWS);
    }
}

void listing_close(struct listing *listing)
{
    struct row *row = listing_row(listing), *rows = listing->rows.items;
    if (!row)
        return;
    size_t at = listing->table.cursor;
    if (!row->open) {
        while (at > 0 && row->indent && rows[at].indent >= row->indent)
            at--;
        listing->table.cursor = at;
        return;
    }
    while (++at < listing->rows.count && rows[at].indent > row->indent)
        continue;
    row->open = false;
    remove_rows(listing, listing->table.cursor + 1, at);
}

bool listing_seek(struct listing *listing, const char *sought, bool backward)
{
    size_t count = listing->rows.count;
    for (size_t step = 1; step <= count; step++) {
        size_t at = (listing->table.cursor + (backward ? count - step : step)) % count;
        const struct row *row = &listing->rows.items[at];
        if (text_matches(row->label, sought) || text_matches(row->name, sought) ||
            text_matches(row->content, sought)) {
            listing->table.cursor = at;
            return true;
        }
    }
    return false;
}
