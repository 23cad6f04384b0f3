#include "report/heap.h"

#include "heap/describe.h"
#include "report/views.h"

#include <inttypes.h>

enum { TEXT_RETAINERS = 10, TEXT_CLASSES = 20, TEXT_SUSPECTS = 5, STEP_WIDTH = 28 };

static size_t rows_of(const struct heap_report *report, const struct sheet *sheet, size_t in_text, size_t all)
{
    return MIN(report->top ? report->top : sheet->json ? SIZE_MAX : in_text, all);
}

static void write_id(struct sheet *sheet, const struct heap *heap, uint32_t object)
{
    char id[24];
    snprintf(id, sizeof id, "0x%" PRIx64, object_at(heap, object).id);
    sheet_text(sheet, "id", NULL, id);
}

static void write_step(struct sheet *sheet, const struct heap *heap, const struct path_step *step)
{
    struct buffer link = { 0 }, name = { 0 }, field = { 0 };
    describe_step(heap, step, &link);
    describe_object(heap, step->object, &name);
    sheet_open_row(sheet);
    if (step->slot.target) {
        describe_slot(step->slot, &field);
        sheet_text(sheet, "field", NULL, buffer_text(&field));
        sheet_flag(sheet, "static", step->is_static);
    } else {
        sheet_text(sheet, "root", NULL, link.length ? buffer_text(&link) : "class");
    }
    if (step->skipped) {
        sheet_value(sheet, "skipped", NULL, step->skipped, UNIT_COUNT);
        sheet_line(sheet, "      ... %s more", format_count(step->skipped).text);
    }
    sheet_text(sheet, "object", NULL, buffer_text(&name));
    write_id(sheet, heap, step->object);
    sheet_value(sheet, "retained", NULL, heap->retained[step->object], UNIT_BYTES);
    sheet_close(sheet);
    if (step->slot.target)
        sheet_line(sheet, "      %-*s %s", STEP_WIDTH, buffer_text(&link), buffer_text(&name));
    else
        sheet_line(sheet, "    %s%s%s", buffer_text(&link), link.length ? ": " : "", buffer_text(&name));
    buffer_release(&link);
    buffer_release(&name);
    buffer_release(&field);
}

static void write_path(struct sheet *sheet, const struct heap *heap, uint32_t object)
{
    struct path path;
    path_find(heap, object, &path);
    sheet_open_list(sheet, "path");
    for (size_t i = 0; i < path.count; i++)
        write_step(sheet, heap, &path.steps[i]);
    sheet_close(sheet);
}

static void write_contents(struct sheet *sheet, const struct retainer *retainer)
{
    sheet_open_list(sheet, "contents");
    for (size_t i = 0; i < RETAINER_CONTENTS && retainer->contents[i].name; i++) {
        const struct content *content = &retainer->contents[i];
        sheet_open_row(sheet);
        sheet_text(sheet, "class", NULL, content->name);
        sheet_value(sheet, "count", NULL, content->count, UNIT_COUNT);
        sheet_value(sheet, "shallow", NULL, content->shallow, UNIT_BYTES);
        sheet_close(sheet);
        if (retainer->totals.count > 1 && content->shallow >= retainer->totals.retained / 20)
            sheet_line(sheet, "    %s %s in %s %s", i ? "  and" : "holds",
                       format_bytes(content->shallow).text, format_count(content->count).text, content->name);
    }
    sheet_close(sheet);
}

static void write_retainer(const struct heap_report *report, struct sheet *sheet,
                           const struct retainer *retainer)
{
    bool compared = report->survey->compared;
    double share = (double)retainer->totals.retained / (double)report->heap->reachable.shallow;
    sheet_blank_line(sheet);
    sheet_line(sheet, "%s%s%s (%s)  %s%s%s", compared ? format_change(retainer->change, UNIT_BYTES).text : "",
               compared ? " to " : "", format_bytes(retainer->totals.retained).text,
               format_percent(share).text, retainer->name, *retainer->owner ? " in " : "", retainer->owner);
    sheet_open_row(sheet);
    sheet_text(sheet, "object", NULL, retainer->name);
    write_id(sheet, report->heap, retainer->object);
    sheet_text(sheet, "owner", NULL, retainer->owner);
    sheet_value(sheet, "retained", NULL, retainer->totals.retained, UNIT_BYTES);
    if (compared)
        sheet_change(sheet, "retainedChange", NULL, retainer->change, UNIT_BYTES);
    sheet_value(sheet, "shallow", NULL, retainer->totals.shallow, UNIT_BYTES);
    sheet_value(sheet, "objects", NULL, retainer->totals.count, UNIT_COUNT);
    write_path(sheet, report->heap, retainer->object);
    write_contents(sheet, retainer);
    sheet_close(sheet);
}

static void write_retainers(const struct heap_report *report, struct sheet *sheet)
{
    const struct survey *survey = report->survey;
    sheet_blank_line(sheet);
    sheet_line(sheet, "%s, with their paths from a GC root",
               survey->compared ? "Retainers that grew most" : "Biggest retainers");
    sheet_open_list(sheet, "retainers");
    for (size_t i = 0; i < rows_of(report, sheet, TEXT_RETAINERS, survey->retainers.count); i++)
        write_retainer(report, sheet, &survey->retainers.items[i]);
    sheet_close(sheet);
}

static void write_classes(const struct heap_report *report, struct sheet *sheet)
{
    const struct survey *survey = report->survey;
    size_t rows = rows_of(report, sheet, TEXT_CLASSES, survey->classes.count);
    sheet_blank_line(sheet);
    sheet_open_list(sheet, "classes");
    for (size_t i = 0; i < rows; i++) {
        const struct class_row *row = &survey->classes.items[i];
        sheet_open_row(sheet);
        sheet_value(sheet, "shallow", "Shallow", row->totals.shallow, UNIT_BYTES);
        if (survey->compared)
            sheet_change(sheet, "shallowChange", "Change", row->change.shallow, UNIT_BYTES);
        sheet_value(sheet, "retained", "Retained", row->totals.retained, UNIT_BYTES);
        if (survey->compared)
            sheet_change(sheet, "retainedChange", NULL, row->change.retained, UNIT_BYTES);
        sheet_value(sheet, "count", "Objects", row->totals.count, UNIT_COUNT);
        if (survey->compared)
            sheet_change(sheet, "countChange", "Change", row->change.count, UNIT_COUNT);
        sheet_text(sheet, "name", "Class", row->name);
        sheet_close(sheet);
    }
    sheet_close(sheet);
    report_rest(sheet, rows, survey->classes.count);
}

static void write_inspection(const struct heap_report *report, struct sheet *sheet,
                             const struct inspection *inspection)
{
    sheet_blank_line(sheet);
    if (inspection->count)
        sheet_line(sheet, "%s: %s, %s. %s", inspection->title, format_count(inspection->count).text,
                   format_bytes(inspection->bytes).text, inspection->advice);
    else
        sheet_line(sheet, "%s: none", inspection->title);
    sheet_open_object(sheet, inspection->key);
    sheet_value(sheet, "count", NULL, inspection->count, UNIT_COUNT);
    sheet_value(sheet, "bytes", NULL, inspection->bytes, UNIT_BYTES);
    sheet_open_list(sheet, "suspects");
    for (size_t i = 0; i < rows_of(report, sheet, TEXT_SUSPECTS, inspection->suspects.count); i++) {
        const struct suspect *suspect = &inspection->suspects.items[i];
        sheet_open_row(sheet);
        sheet_value(sheet, "bytes", "Size", suspect->bytes, UNIT_BYTES);
        sheet_value(sheet, "count", "Objects", suspect->count, UNIT_COUNT);
        sheet_text(sheet, "text", "What", suspect->text);
        write_id(sheet, report->heap, suspect->example);
        sheet_close(sheet);
    }
    sheet_close(sheet);
    sheet_close(sheet);
}

static void write_totals(const struct heap_report *report, struct sheet *sheet)
{
    const struct heap *heap = report->heap;
    sheet_line(sheet, "%s in %s reachable objects, dumped at %s", format_bytes(heap->reachable.shallow).text,
               format_count(heap->reachable.count).text, format_iso_time(heap->taken).text);
    sheet_line(sheet, "%s in %s unreachable ones is left out. References take %u bytes, and headers %u.",
               format_bytes(heap->unreachable.shallow).text, format_count(heap->unreachable.count).text,
               heap->layout.reference, heap->layout.header);
    sheet_text(sheet, "dumped", NULL, format_iso_time(heap->taken).text);
    sheet_value(sheet, "bytes", NULL, heap->reachable.shallow, UNIT_BYTES);
    sheet_value(sheet, "objects", NULL, heap->reachable.count, UNIT_COUNT);
    sheet_value(sheet, "unreachableBytes", NULL, heap->unreachable.shallow, UNIT_BYTES);
    sheet_value(sheet, "unreachableObjects", NULL, heap->unreachable.count, UNIT_COUNT);
    sheet_value(sheet, "referenceSize", NULL, heap->layout.reference, UNIT_BYTES);
    sheet_value(sheet, "headerSize", NULL, heap->layout.header, UNIT_BYTES);
    sheet_value(sheet, "hprofOffset", NULL, (int64_t)(heap->mapping_size - heap->size), UNIT_BYTES);
    if (!report->survey->compared)
        return;
    struct heap_totals change = report->survey->change;
    sheet_line(sheet, "%s and %s objects since the baseline", format_change(change.shallow, UNIT_BYTES).text,
               format_change(change.count, UNIT_COUNT).text);
    sheet_change(sheet, "bytesChange", NULL, change.shallow, UNIT_BYTES);
    sheet_change(sheet, "objectsChange", NULL, change.count, UNIT_COUNT);
}

bool report_heap_print(const struct heap_report *report, bool json, FILE *out, struct error *error)
{
    struct sheet sheet;
    sheet_begin(&sheet, out, NULL, json);
    sheet_text(&sheet, "view", NULL, "heap");
    write_totals(report, &sheet);
    write_retainers(report, &sheet);
    write_classes(report, &sheet);
    if (report->inspections) {
        sheet_open_object(&sheet, "inspections");
        for (int i = 0; i < INSPECTIONS; i++)
            write_inspection(report, &sheet, &report->inspections->all[i]);
        sheet_close(&sheet);
    } else {
        sheet_blank_line(&sheet);
        sheet_line(&sheet,
                   "--inspect also looks for duplicates, empty collections, leaked class loaders and more.");
    }
    return sheet_end(&sheet, true) || fail(error, "out of memory; ask for fewer rows with --top");
}
