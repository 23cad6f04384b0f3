/* What the groups of options share: the shape of a row, and readers for the usual kinds of value. */
#pragma once

#include "control/options.h"

#include <string.h>

struct parsing {
    struct options options;
    json_object *commands;
    const struct option *option;
    const char *value; /* "" if there is none */
    struct error error;
    bool names_triggers;
};

struct option {
    const char *name; /* matched without regard to case or underscores */
    bool (*parse)(struct parsing *parsing);
    const char *argument;
};

/* Each ends with a NULL name. */
extern const struct option access_options[], recording_options[], mode_options[], trigger_options[];

static inline bool is(const char *text, const char *word)
{
    return strcasecmp(text, word) == 0;
}

bool parse_flag(struct parsing *parsing, bool *flag);
bool parse_text(struct parsing *parsing, char *text, size_t size);
bool parse_path(struct parsing *parsing, char path[PATH_MAX]);
/* A bare number counts `unit`, which is ms, s or h: each option has its own, as the vendor has it. */
bool parse_span(struct parsing *parsing, const char *unit, int64_t least, int64_t most, int64_t *span);

/* Asks for a command to be run, and returns its parameters, to be filled. */
json_object *add_command(struct parsing *parsing, const char *command);
/* For a flag whose row's argument is a command. */
bool parse_command_flag(struct parsing *parsing);
/* For a vendor's option that has no meaning here. The row's argument says why. */
bool parse_needless(struct parsing *parsing);

/* Whether the vendor's folder of settings, ~/.yjp, has this file. */
bool vendor_file(const char *name, char path[PATH_MAX]);
void default_folder(char folder[PATH_MAX]);
/* Follows the first options. */
void default_triggers(struct parsing *parsing);
