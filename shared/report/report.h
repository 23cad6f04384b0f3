/* The views of `jspike report`. */
#pragma once

#include "analysis/profile.h"
#include "report/sheet.h"

#define JSON_LEAST_SHARE 0.001

struct report {
    const struct recording *recording;
    struct analyzer *analyzer;
    struct query query;
    const struct baseline *baseline;       /* or NULL */
    size_t top;                            /* rows at most; SIZE_MAX for all */
    double least_share;                    /* trees leave out what is lighter */
    bool by_total;                         /* the order of hot spots */
    const char *method;                    /* whose callers; NULL for the focus, or else the top hot spot */
    const char *table;                     /* patterns for event tables; NULL for all */
    const char *series;                    /* patterns for the series whose points are wanted, or NULL */
    bool stacks;                           /* of threads */
    const struct thread_sums *thread_sums; /* an excerpt's, or NULL */
};

struct report_view {
    const char *name;
    bool compares; /* takes a baseline */
    /* NULL for the heap, which has report/heap.h. */
    bool (*write)(const struct report *report, struct sheet *sheet, struct error *error);
};

/* NULL, with the views listed in the message, if there is none of that name. */
const struct report_view *report_view_find(const char *name, struct error *error);
bool report_print(const struct report_view *view, const struct report *report, bool json, FILE *out,
                  struct error *error);
/* The same JSON, only to be sent on: its rows are text already. NULL on failure, and past `most_bytes`. */
json_object *report_json(const struct report_view *view, const struct report *report, size_t most_bytes,
                         struct error *error);
/* The top CPU hot spots of a whole recording, as text. */
bool report_hotspots_brief(const struct recording *recording, FILE *out, size_t rows, struct error *error);
