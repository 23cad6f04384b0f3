/* The agent's options: settings, and commands to run once it has started. A later attach adds to them. */
#pragma once

#include "base/json.h"

#include <limits.h>

enum settings_file { SETTINGS_OF_SAMPLING, SETTINGS_OF_TRACING, NO_SETTINGS_FILE };
/* What an option can forbid. */
enum feature { FEATURE_NONE, FEATURE_TRACING, FEATURE_ALLOCATIONS, FEATURES };

struct options {
    char listen[64];
    int first_port;
    int last_port;
    bool token_for_all;
    char token_file[PATH_MAX];

    char folder[PATH_MAX];
    char snapshot_name_format[NAME_MAX];
    char session_name[NAME_MAX];
    bool snapshot_on_exit;
    bool heap_on_exit;
    bool quiet;
    char log_folder[PATH_MAX];

    int64_t telemetry_period;
    int64_t history_duration;
    int64_t memory;
    bool own_walker;
    int signal;

    char settings_paths[NO_SETTINGS_FILE][PATH_MAX];
    const char *disabled_by[FEATURES]; /* an option's name, or NULL */
};

/* Applies each option that is valid, and reports each that is not. `text` may be NULL. Returns the commands
 * that the options ask for, in order: an array of {"option", "command", "parameters"}. */
json_object *options_apply(const char *text);
struct options options_current(void);
/* The file that stands in for absent settings, or NULL. The text lies in `options`. */
const char *options_settings_path(struct options *options, enum settings_file file);

/* Prints a line on stderr, and keeps it for the status. */
void options_report(const char *option, const char *problem);
/* What was reported since the last options_apply began. */
json_object *options_errors(void);
