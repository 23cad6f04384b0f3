/*
 * The full-screen program. Each call takes over the terminal and gives it back before it returns. Quitting,
 * SIGINT, SIGTERM, SIGHUP and the loss of the terminal all make it return normally, so the caller can clean
 * up. Each fails at once unless standard input and output are a terminal.
 */
#pragma once

#include "base/error.h"

struct endpoint;
struct jvm;
struct recording;

/* Every field may be NULL, and all are borrowed. */
struct app_options {
    const char *notice;               /* shown at first, such as the warning about a cut file */
    const struct recording *baseline; /* profiles show their difference from all of this recording */
    const char *baseline_name;
    const struct mapping *mapping; /* for a live recording */
    const char *categories;        /* rules that passed categories_check */
};

/* Whether there is a terminal to draw on. Lets a caller refuse before it attaches or starts anything. */
bool app_check_terminal(struct error *error);

/* Opens its own link. The screen stays, with its data, after the JVM has ended. `options` may be NULL. */
bool app_run_live(const struct endpoint *endpoint, const struct app_options *options, struct error *error);

/* `path` is the name to show. `options` may be NULL. */
bool app_run_recording(struct recording *recording, const char *path, const struct app_options *options,
                       struct error *error);

/* The heap browser alone. `baseline` is the path of a dump to compare with, or NULL. */
bool app_run_heap(const char *path, const char *baseline, struct error *error);

enum pick { PICK_FAILED, PICK_NOTHING, PICK_JVM, PICK_DEMO };

/* Lists the local JVMs until the user chooses. `notice` may be NULL, or say why the last choice failed. */
enum pick app_pick(const char *notice, struct jvm *jvm, struct error *error);
