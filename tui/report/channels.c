/* Series and event tables. They describe themselves, so nothing here knows any by name. */
#include "report/views.h"

#include "analysis/events.h"
#include "analysis/patterns.h"

#include <math.h>
#include <string.h>

struct point_list {
    struct sheet *sheet;
    const struct channel *channel;
};

static void write_point(void *context, struct point point)
{
    const struct point_list *list = context;
    sheet_open_row(list->sheet);
    sheet_text(list->sheet, "series", "SERIES", list->channel->name);
    sheet_time(list->sheet, "time", "UNTIL", point.time);
    sheet_value(list->sheet, "span", "FOR", point.span, UNIT_MICROSECONDS);
    sheet_value(list->sheet, "value", "VALUE", point.value, list->channel->unit);
    sheet_close(list->sheet);
}

static void write_series(const struct report *report, const struct channel *channel,
                         const struct series *series, struct sheet *sheet)
{
    struct bucket bucket = series_over(report->recording, series, report->query.range);
    if (!bucket.covered)
        return;
    sheet_open_row(sheet);
    sheet_text(sheet, "name", "SERIES", channel->name);
    sheet_text(sheet, "label", NULL, channel->label);
    sheet_text(sheet, "unit", NULL, channel->unit);
    sheet_value(sheet, "last", "LAST", bucket.last, channel->unit);
    sheet_value(sheet, "mean", "MEAN", llround(bucket.mean), channel->unit);
    sheet_value(sheet, "low", "LOW", bucket.low, channel->unit);
    sheet_value(sheet, "peak", "PEAK", bucket.peak, channel->unit);
    sheet_close(sheet);
}

static int compare_channels(const void *left, const void *right, void *channels)
{
    const struct channel *all = channels;
    return strcmp(all[*(const uint32_t *)left].name, all[*(const uint32_t *)right].name);
}

struct chosen {
    uint32_t *items;
    size_t count;
    size_t capacity;
};

/* The channels of that type whose names match, in the order of their names. Fails if a pattern finds none. */
static bool choose_channels(const struct recording *recording, enum channel_type type, const char *patterns,
                            struct chosen *chosen, struct error *error)
{
    for (uint32_t i = 0; i < recording->channels.count; i++) {
        const struct channel *channel = &recording->channels.items[i];
        if (channel->type == type &&
            (!patterns || patterns_match_name(patterns, channel->name) ||
             !strcasecmp(patterns, channel->name)) &&
            !array_push(chosen, i)) {
            array_release(chosen);
            return fail(error, OUT_OF_MEMORY);
        }
    }
    if (chosen->count)
        qsort_r(chosen->items, chosen->count, sizeof *chosen->items, compare_channels,
                recording->channels.items);
    else if (patterns)
        return fail(error, "this recording has nothing named '%s'; leave out %s to see what it has", patterns,
                    type == CHANNEL_SERIES ? "--series" : "--table");
    return true;
}

bool report_telemetry(const struct report *report, struct sheet *sheet, struct error *error)
{
    const struct recording *recording = report->recording;
    struct chosen chosen = { 0 };
    if (!choose_channels(recording, CHANNEL_SERIES, report->series, &chosen, error))
        return false;
    sheet_line(sheet, "%s%s",
               sheet_range_text(recording, range_recorded(recording, report->query.range)).text,
               chosen.count ? "" : "   no telemetry yet");
    sheet_blank_line(sheet);
    sheet_open_list(sheet, "series");
    for (size_t i = 0; i < chosen.count; i++)
        write_series(report, &recording->channels.items[chosen.items[i]],
                     &(struct series){ { chosen.items[i] }, 1 }, sheet);
    sheet_close(sheet);
    if (report->series) {
        sheet_blank_line(sheet);
        sheet_open_list(sheet, "points");
        for (size_t i = 0; i < chosen.count; i++)
            series_each(recording, &(struct series){ { chosen.items[i] }, 1 }, report->query.range,
                        write_point,
                        &(struct point_list){ sheet, &recording->channels.items[chosen.items[i]] });
        sheet_close(sheet);
    }
    array_release(&chosen);
    return true;
}

static void write_event(const struct channel *channel, const struct event_row *row, struct sheet *sheet)
{
    const struct recording *recording = sheet->recording;
    const struct event *event = row->event;
    sheet_open_row(sheet);
    sheet_time(sheet, "time", "Time", event->time);
    sheet_nonzero(sheet, "duration", "Duration", event->duration, UNIT_MICROSECONDS);
    sheet_text(sheet, "subject", channel->subject, recording_text(recording, event->subject));
    sheet_text(sheet, "detail", channel->detail, recording_text(recording, event->detail));
    sheet_nonzero(sheet, "value", channel->label, event->value, channel->unit);
    sheet_text(sheet, "thread", "On thread",
               event->thread ? recording->threads.items[event->thread].name : "");
    struct buffer place = { 0 };
    if (row->stack.node)
        frame_append_name(&place, recording, stack_telling_frame(recording, row->stack));
    sheet_text(sheet, "at", "At", buffer_text(&place));
    buffer_release(&place);
    if (sheet->json)
        report_stack(sheet, row->stack);
    sheet_close(sheet);
}

static void write_table(const struct report *report, const struct event_table *table, struct sheet *sheet)
{
    const struct channel *channel = table->channel;
    char times[96] = "";
    if (table->total_duration)
        snprintf(times, sizeof times, "; %s in all, the longest %s",
                 format_duration(table->total_duration).text, format_duration(table->longest).text);
    sheet_line(sheet, "%s: %s of %s events%s", channel->name, format_count(table->matched).text,
               format_count(table->ever).text, times);
    sheet_open_row(sheet);
    sheet_text(sheet, "name", NULL, channel->name);
    sheet_text(sheet, "unit", NULL, channel->unit);
    sheet_value(sheet, "matched", NULL, table->matched, UNIT_COUNT);
    sheet_value(sheet, "ever", NULL, table->ever, UNIT_COUNT);
    sheet_value(sheet, "totalDuration", NULL, table->total_duration, UNIT_MICROSECONDS);
    sheet_value(sheet, "longest", NULL, table->longest, UNIT_MICROSECONDS);
    sheet_open_list(sheet, "events");
    size_t shown = MIN(table->rows.count, report->top);
    for (size_t i = 0; i < shown; i++)
        write_event(channel, &table->rows.items[i], sheet);
    sheet_close(sheet);
    sheet_close(sheet);
    report_rest(sheet, shown, (size_t)table->matched);
}

bool report_events(const struct report *report, struct sheet *sheet, struct error *error)
{
    struct chosen chosen = { 0 };
    if (!choose_channels(report->recording, CHANNEL_EVENTS, report->table, &chosen, error))
        return false;
    struct event_table table = { 0 };
    bool listed = true;
    sheet_open_list(sheet, "tables");
    for (size_t i = 0; listed && i < chosen.count; i++) {
        listed = events_list(report->recording, report->recording->channels.items[chosen.items[i]].name,
                             &report->query, &table);
        if (i)
            sheet_blank_line(sheet);
        write_table(report, &table, sheet);
    }
    sheet_close(sheet);
    if (!chosen.count)
        sheet_line(
            sheet,
            "No events. Probes record them; `jspike ctl TARGET getProbeActivityModes` lists the probes.");
    events_release(&table);
    array_release(&chosen);
    return listed || fail(error, OUT_OF_MEMORY);
}
