#include "analysis/events.h"

static bool takes(const struct recording *recording, const struct query *query, const struct event *event)
{
    return event->time < query->range.to && event->time + MAX(event->duration, 1) > query->range.from &&
           query_takes_thread(query, recording, event->thread);
}

bool events_list(const struct recording *recording, const char *name, const struct query *query,
                 struct event_table *table)
{
    uint32_t channel = recording_channel(recording, CHANNEL_EVENTS, name);
    table->channel = channel == NO_CHANNEL ? NULL : &recording->channels.items[channel];
    table->rows.count = 0;
    table->matched = table->total_duration = table->longest = 0;
    int64_t kept = 0, limit = json_get_int(recording_document(recording, "status"), "eventTableRows");
    size_t most_rows = limit > 0 && limit < EVENT_TABLE_ROWS ? (size_t)limit : EVENT_TABLE_ROWS;
    for (size_t s = recording->segments.count; s-- > 0;) {
        const struct segment *segment = recording->segments.items[s];
        const struct track *track = segment_track(segment, channel);
        kept += (int64_t)track->events.count;
        for (size_t i = track->events.count; i-- > 0;) {
            const struct event *event = &track->events.items[i];
            if (!takes(recording, query, event))
                continue;
            table->matched++;
            table->total_duration = MIN(table->total_duration + event->duration, INT64_MAX / 2);
            table->longest = MAX(table->longest, event->duration);
            if (table->rows.count < most_rows &&
                !array_push(&table->rows,
                            (struct event_row){ event, { segment->nodes.items, event->stack } }))
                return false;
        }
    }
    table->ever =
        MAX(kept, json_get_int(json_get(recording_document(recording, "status"), "eventTotals"), name));
    return true;
}

void events_release(struct event_table *table)
{
    array_release(&table->rows);
}
