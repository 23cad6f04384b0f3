/* A profile in the formats that other tools read. */
#pragma once

#include "analysis/profile.h"

#include <stdio.h>

/* Fails only when memory runs out; the caller checks the stream for errors. */
typedef bool export_writer(const struct profile *profile, FILE *out, struct error *error);

struct export_format {
    const char *name;
    const char *extension; /* with its dot */
    const char *reader;    /* for people: what opens it */
    export_writer *write;
    enum level level; /* unless the user chooses one */
    bool binary;
};

extern const struct export_format export_formats[];
extern const size_t export_format_count;

/* NULL, with the formats listed in the message, if there is none of that name. */
const struct export_format *export_format_find(const char *name, struct error *error);
/* The format that a file's name suggests, or NULL. */
const struct export_format *export_format_of_path(const char *path);
/* Closes the stream, which may be NULL with errno set. `path` is for messages. */
bool export_and_close(const struct export_format *format, const struct profile *profile, FILE *out,
                      const char *path, struct error *error);

export_writer export_collapsed, export_pprof, export_speedscope, export_html, export_csv;
