/* What `report` and `export` share: the QUERY flags, and a target loaded to answer them. */
#pragma once

#include "analysis/profile.h"
#include "cli/cli.h"

/* A group for a subcommand's options. It includes the connection options. */
extern const struct cli_option inquiry_options[];

#define INQUIRY_HELP                                                                         \
    "TIME is -30s (before the end), 12.5s (since the JVM started), 14:02:11, or ISO 8601.\n" \
    "PATTERN is globs separated by commas: 'com.acme.*', Coupons.validate, 'http-*,main'."

struct inquiry {
    struct recording *recording;
    struct analyzer *analyzer;
    struct query query;        /* holds the defaults before inquiry_open */
    struct baseline *baseline; /* NULL if none was asked for */

    struct recording *baseline_recording;
    struct baseline own_baseline;
};

#define CATEGORIES_OPTION(rules)                                                                    \
    {                                                                                               \
        "categories", 0, "RULES", "a file of lines NAME = PATTERN, or such rules separated by ';'", \
            .text = (rules)                                                                         \
    }

/* If the option names a file, replaces it by that file's text. */
bool inquiry_read_categories(const char **rules, struct error *error);
/* What --baseline says, or NULL. */
const char *inquiry_baseline(void);
/* Loads the target and applies the flags. Prints any failure, and returns an exit status. */
int inquiry_open(struct inquiry *inquiry, const struct subcommand *subcommand, const char *target);
/* Follows every inquiry_open. */
void inquiry_close(struct inquiry *inquiry);
