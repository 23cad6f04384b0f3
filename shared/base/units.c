#include "base/units.h"

#include "base/array.h"
#include "base/clock.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define DAY (24 * HOUR)
#define KILOBYTE ((int64_t)1024)
#define LARGEST_PARSED 1e15

__attribute__((format(printf, 1, 2))) static struct figure figure(const char *format, ...)
{
    struct figure result;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

/* For values from 0 up. Not llround, because the agent must not need libm. */
static long long nearest(double value)
{
    return value < 1e18 ? (long long)(value * 2 + 1) / 2 : (long long)1e18;
}

/* One decimal below `whole_from`, unless it is 0. Not %f, whose decimal mark follows the locale. */
static struct figure rounded(double value, int whole_from, const char *suffix)
{
    const char *sign = value < 0 ? "-" : "";
    long long tenths = nearest(fabs(value) * 10);
    if (tenths >= whole_from * 10LL || tenths % 10 == 0)
        return figure("%s%lld%s", sign, nearest(fabs(value)), suffix);
    return figure("%s%lld.%lld%s", sign, tenths / 10, tenths % 10, suffix);
}

struct figure format_duration(int64_t microseconds)
{
    double size = fabs((double)microseconds);
    if (microseconds == 0)
        return figure("0 ms");
    if (size < MILLISECOND)
        return figure("%" PRId64 " us", microseconds);
    if (size < 999.5 * MILLISECOND)
        return rounded((double)microseconds / MILLISECOND, 100, " ms");
    if (size < 59.95 * SECOND)
        return rounded((double)microseconds / SECOND, 100, " s");
    const char *sign = microseconds < 0 ? "-" : "";
    long long seconds = nearest(size / SECOND);
    if (seconds < 3600)
        return figure("%s%lldm%02llds", sign, seconds / 60, seconds % 60);
    if (size < 2 * DAY)
        return figure("%s%lldh%02lldm", sign, seconds / 3600, seconds / 60 % 60);
    return figure("%s%lldd%02lldh", sign, seconds / 86400, seconds / 3600 % 24);
}

struct figure format_nanoseconds(int64_t nanoseconds)
{
    struct figure figure = format_duration(nanoseconds / 1000);
    if (nanoseconds >= 0 && nanoseconds < 1000)
        snprintf(figure.text, sizeof figure.text, "%d ns", (int)nanoseconds);
    else if (nanoseconds > 0 && nanoseconds < 99950)
        snprintf(figure.text, sizeof figure.text, "%.1f us", (double)nanoseconds / 1000);
    return figure;
}

struct figure format_bytes(int64_t bytes)
{
    static const char *const suffixes[] = { " B", " KB", " MB", " GB", " TB", " PB", " EB" };
    double value = (double)bytes;
    size_t power = 0;
    for (; fabs(value) >= 1023.5; power++)
        value /= KILOBYTE;
    return rounded(value, 100, suffixes[power]);
}

struct figure format_count(int64_t count)
{
    struct figure digits = figure("%" PRId64, count), result = { 0 };
    size_t length = strlen(digits.text), at = 0;
    for (size_t i = 0; i < length; i++) {
        result.text[at++] = digits.text[i];
        if (digits.text[i] != '-' && i + 1 < length && (length - i - 1) % 3 == 0)
            result.text[at++] = ',';
    }
    return result;
}

struct figure format_percent(double fraction)
{
    return fraction > 0 && fraction < 0.0005 ? figure("<0.1%%") : rounded(fraction * 100, 10, "%");
}

struct figure format_value(int64_t value, const char *unit)
{
    if (!strcmp(unit, "us"))
        return format_duration(value);
    if (!strcmp(unit, "bytes"))
        return format_bytes(value);
    if (!strcmp(unit, "permille"))
        return format_percent((double)value / 1000);
    if (!strcmp(unit, "bytes/s"))
        return figure("%s/s", format_bytes(value).text);
    if (!strcmp(unit, "count/s"))
        return figure("%s/s", format_count(value).text);
    if (!strcmp(unit, "count"))
        return format_count(value);
    if (!*unit)
        return figure("%" PRId64, value);
    return figure("%s %s", format_count(value).text, unit);
}

struct figure format_change(int64_t value, const char *unit)
{
    return figure("%s%s", value > 0 ? "+" : "", format_value(value, unit).text);
}

static struct figure format_moment(int64_t moment, struct tm *(*split)(const time_t *, struct tm *),
                                   const char *format, int decimals, const char *suffix)
{
    int64_t fraction = (moment % SECOND + SECOND) % SECOND;
    time_t seconds = moment / SECOND - (moment % SECOND < 0);
    struct tm fields = { 0 };
    char whole[32];
    split(&seconds, &fields);
    strftime(whole, sizeof whole, format, &fields);
    struct figure digits = figure(".%06" PRId64, fraction);
    return figure("%s%.*s%s", whole, decimals ? decimals + 1 : 0, digits.text, suffix);
}

struct figure format_clock(int64_t moment, int decimals)
{
    return format_moment(moment, localtime_r, "%H:%M:%S", decimals, "");
}

struct figure format_iso_time(int64_t moment)
{
    return format_moment(moment, gmtime_r, "%Y-%m-%dT%H:%M:%S", 3, "Z");
}

/* A zeroed row ends a table. */
struct suffix {
    const char *text;
    int64_t scale;
};

static const char *skip_spaces(const char *text)
{
    return text + strspn(text, " \t\r\n");
}

/* Reads a number and its suffix, and returns what follows, or NULL. */
static const char *read_quantity(const char *text, const struct suffix *suffixes, double *quantity)
{
    double digits = 0, divisor = 1;
    bool any = false, fraction = false;
    for (text = skip_spaces(text); isdigit((unsigned char)*text) || (*text == '.' && !fraction); text++) {
        if (*text == '.') {
            fraction = true;
            continue;
        }
        any = true;
        digits = digits * 10 + (*text - '0');
        divisor *= fraction ? 10 : 1;
    }
    text = skip_spaces(text);
    size_t length = 0;
    while (isalpha((unsigned char)text[length]))
        length++;
    for (; any && suffixes->text; suffixes++) {
        if (strlen(suffixes->text) == length && !strncasecmp(suffixes->text, text, length)) {
            *quantity = digits * (double)suffixes->scale / divisor;
            return skip_spaces(text + length);
        }
    }
    return NULL;
}

bool parse_duration(const char *text, int64_t *microseconds, struct error *error)
{
    static const struct suffix suffixes[] = {
        { "", SECOND },  { "us", 1 },       { "ms", MILLISECOND }, { "s", SECOND }, { "sec", SECOND },
        { "m", MINUTE }, { "min", MINUTE }, { "h", HOUR },         { "d", DAY },    { 0 }
    };
    double sum = 0;
    const char *rest = read_quantity(text, suffixes, &sum);
    if (rest && *rest) { /* several parts, as in "1h30m": each needs its unit */
        sum = 0;
        rest = text;
        while (rest && *rest) {
            double part = 0;
            rest = read_quantity(rest, suffixes + 1, &part);
            sum += part;
        }
    }
    if (!rest || !(sum <= LARGEST_PARSED))
        return fail(error, "'%s' is not a duration; write one such as 250ms, 30s, 5m or 1h", text);
    *microseconds = nearest(sum);
    return true;
}

bool parse_size(const char *text, int64_t *bytes, struct error *error)
{
    enum { MEGABYTE = 1 << 20, GIGABYTE = 1 << 30 };
    static const struct suffix suffixes[] = { { "", 1 },          { "b", 1 },          { "k", KILOBYTE },
                                              { "kb", KILOBYTE }, { "kib", KILOBYTE }, { "m", MEGABYTE },
                                              { "mb", MEGABYTE }, { "mib", MEGABYTE }, { "g", GIGABYTE },
                                              { "gb", GIGABYTE }, { "gib", GIGABYTE }, { 0 } };
    double size = 0;
    const char *rest = read_quantity(text, suffixes, &size);
    if (!rest || *rest || !(size <= LARGEST_PARSED))
        return fail(error, "'%s' is not a size; write one such as 512k, 64m or 2g", text);
    *bytes = nearest(size);
    return true;
}
