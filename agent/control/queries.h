/* Answers questions about the history, with the code of `jspike report`. Slow: never on the server's thread.
 * Questions take turns, so that only one holds memory. */
#pragma once

#include "control/commands.h"
#include "report/views.h"

struct question {
    struct report_view view;
    struct query_flags flags;
    struct report layout; /* its `top` and the fields after it */
    int64_t not_before;   /* the range's start, unless the flags give one */
    int64_t end;          /* set by the answer: where its range ended */
};

/* Replaces the call's reply with the view's JSON. */
enum http_status question_answer(struct question *question, struct call *call);

extern const struct parameter pprof_parameters[];

/* The reply is a string that holds the file's bytes. */
enum http_status get_pprof(struct call *call);
