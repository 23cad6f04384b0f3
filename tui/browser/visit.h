/* The heap browser takes over a terminal that is open, until the user leaves it. */
#pragma once

#include "base/error.h"

#include <limits.h>

struct endpoint;
struct link;
struct terminal;

struct heap_file {
    char path[PATH_MAX]; /* empty for none */
    bool at_jvm;         /* the path is the JVM's. The browser fetches the file, and changes both */
};

struct heap_visit {
    struct heap_file file;
    struct heap_file earlier;
    bool compare; /* with the earlier one */
    bool due;     /* the screen asks for the browser */
};

enum visit_end { VISIT_FAILED, VISIT_BACK, VISIT_QUIT };

/* `link` is kept alive meanwhile. It and `endpoint` are NULL without a JVM. `has_screen` says that Esc has
 * somewhere to go back to. */
enum visit_end heap_browse(struct terminal *terminal, struct heap_visit *visit, struct link *link,
                           const struct endpoint *endpoint, bool has_screen, struct error *error);
