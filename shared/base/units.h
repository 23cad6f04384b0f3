/* Figures for people, and figures that people type. All output is ASCII, whatever the locale. */
#pragma once

#include "base/error.h"

#include <stdint.h>

/* Returned by value, so it can be used in place: printf("%s", format_bytes(size).text). */
struct figure {
    char text[40];
};

struct figure format_duration(int64_t microseconds);   /* "850 us", "12.5 ms", "2.9 s", "3m07s", "3h02m" */
struct figure format_nanoseconds(int64_t nanoseconds); /* "35 ns", "1.2 us", and on as above */
struct figure format_bytes(int64_t bytes);             /* "512 B", "1.5 KB", "412 MB"; a KB is 1,024 bytes */
struct figure format_count(int64_t count);             /* "1,234,567" */
struct figure format_percent(double fraction);         /* "81%", "4.2%", "<0.1%", "0%" */
/* By a channel's unit, such as UNIT_BYTES. An unknown unit follows the number as it is. */
struct figure format_value(int64_t value, const char *unit);
/* The same with a sign, for differences. */
struct figure format_change(int64_t value, const char *unit);
/* Both take microseconds since 1970. Local time with 0 to 3 decimals: "14:02:04.2". */
struct figure format_clock(int64_t moment, int decimals);
struct figure format_iso_time(int64_t moment); /* "2027-01-04T14:02:11.250Z" */

/* "250ms", "1.5 s", "2m", "1h30m"; also us, min and d. A bare number is seconds. Never negative. */
bool parse_duration(const char *text, int64_t *microseconds, struct error *error);
/* "64m", "1.5 GB", "512k"; a bare number is bytes. */
bool parse_size(const char *text, int64_t *bytes, struct error *error);
