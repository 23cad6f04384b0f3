#include "analysis/range.h"

#include "base/clock.h"

#include <ctype.h>
#include <string.h>

struct range range_recorded(const struct recording *recording, struct range range)
{
    return range_overlap(range, (struct range){ recording_start(recording), recording_end(recording) });
}

size_t items_before(const void *items, size_t count, size_t item_size, int64_t time)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (*(const int64_t *)((const char *)items + middle * item_size) < time)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

const struct sample *range_samples(const struct track *track, struct range range, size_t *count)
{
    size_t first = COUNT_BEFORE(&track->samples, range.from);
    *count = MAX(COUNT_BEFORE(&track->samples, range.to), first) - first;
    return *count ? track->samples.items + first : NULL;
}

struct figure time_on_clock(const struct recording *recording, int64_t time, int decimals)
{
    return format_clock(recording_epoch(recording) + time, decimals);
}

/* Reads "14:02", "14:02:11" or "14:02:11.25", and returns what follows, or NULL. */
static const char *read_time_of_day(const char *text, struct tm *fields, int64_t *fraction)
{
    fields->tm_sec = 0;
    text = strptime(text, "%H:%M", fields);
    if (text && *text == ':')
        text = strptime(text, ":%S", fields);
    *fraction = 0;
    if (text && (*text == '.' || *text == ','))
        for (int64_t scale = SECOND / 10; isdigit((unsigned char)*++text); scale /= 10)
            *fraction += (*text - '0') * scale;
    return text;
}

static bool is_blank(const char *text)
{
    return text && !text[strspn(text, " \t\r\n")];
}

static bool parse_iso(const char *text, int64_t *moment)
{
    struct tm fields = { .tm_isdst = -1 };
    int64_t fraction;
    text = strptime(text, "%Y-%m-%d", &fields);
    if (!text || !*text || !strchr("Tt ", *text) || !(text = read_time_of_day(text + 1, &fields, &fraction)))
        return false;
    if (is_blank(text)) {
        *moment = mktime(&fields) * SECOND + fraction;
        return true;
    }
    if (!is_blank(*text == 'z' ? text + 1 : strptime(text, "%z", &fields)))
        return false;
    long offset = fields.tm_gmtoff; /* timegm resets it */
    *moment = (timegm(&fields) - offset) * SECOND + fraction;
    return true;
}

/* Of the days around the recording's end, takes the latest on which that time is nearest to the recording. */
static bool parse_clock(const struct recording *recording, const char *text, int64_t *time)
{
    int64_t epoch = recording_epoch(recording), start = recording_start(recording);
    int64_t end = recording_end(recording), nearest = INT64_MAX, fraction;
    time_t last_second = (epoch + end) / SECOND;
    for (int day = 1; day >= -1; day--) {
        struct tm fields = { 0 };
        localtime_r(&last_second, &fields);
        if (!is_blank(read_time_of_day(text, &fields, &fraction)))
            return false;
        fields.tm_mday += day;
        fields.tm_isdst = -1;
        int64_t candidate = mktime(&fields) * SECOND + fraction - epoch;
        int64_t distance = MAX(MAX(start - candidate, candidate - end), 0);
        if (distance < nearest) {
            nearest = distance;
            *time = candidate;
        }
    }
    return true;
}

bool time_parse(const struct recording *recording, const char *text, int64_t *time, struct error *error)
{
    text += strspn(text, " \t");
    int64_t value;
    if (parse_iso(text, &value))
        *time = value - recording_epoch(recording);
    else if (*text == '-' && parse_duration(text + 1, &value, error))
        *time = recording_end(recording) - value;
    else if (!parse_clock(recording, text, time) && !parse_duration(text, time, error))
        return fail(
            error,
            "'%s' is not a time; write -30s (before the end), 12.5s (since the JVM started), 14:02:11 "
            "or 2027-01-04T14:02:11.250Z",
            text);
    *time = MAX(MIN(*time, FORMAT_MAX_TIME - 1), 1 - FORMAT_MAX_TIME);
    return true;
}

bool range_parse(const struct recording *recording, const char *from, const char *to, struct range *range,
                 struct error *error)
{
    *range = RANGE_ALL;
    bool has_from = from && *from, has_to = to && *to;
    if ((has_from && !time_parse(recording, from, &range->from, error)) ||
        (has_to && !time_parse(recording, to, &range->to, error)))
        return false;
    if (has_from && has_to && range->from >= range->to)
        return fail(error, "the range from %s to %s is empty; give the earlier time first", from, to);
    int64_t start = recording_start(recording), end = recording_end(recording);
    if ((has_from && range->from > end) || (has_to && range->to < start))
        return fail(error,
                    "the range lies outside the recording; choose times from %s to %s (%.1fs to %.1fs)",
                    time_on_clock(recording, start, 0).text, time_on_clock(recording, end, 0).text,
                    (double)start / SECOND, (double)end / SECOND);
    return true;
}
