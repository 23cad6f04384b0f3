#include "export/export.h"
#include "base/new_file.h"
#include "cli/inquiry.h"
#include "cli/subcommands.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A file is replaced only once the new one is complete. A pipe or a device is written as it is. */
static bool write_file(const struct export_format *format, const struct profile *profile, const char *path,
                       struct error *error)
{
    struct stat status;
    if (lstat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return export_and_close(format, profile, fopen(path, "we"), path, error);
    struct new_file file;
    if (!new_file_open_beside(&file, path, error))
        return false;
    bool written = export_and_close(format, profile, fdopen(dup(file.fd), "w"), path, error) &&
                   new_file_replace(&file, path, error);
    new_file_close(&file);
    return written;
}

static bool is_same_file(const char *first, const char *second)
{
    struct stat a, b;
    return !stat(first, &a) && !stat(second, &b) && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

static int write_export(const struct inquiry *inquiry, const struct export_format *format, const char *path)
{
    struct error error;
    struct profile *profile = profile_new(inquiry->analyzer, &inquiry->query, inquiry->baseline, &error);
    bool written = profile && (path ? write_file(format, profile, path, &error)
                                    : format->write(profile, stdout, &error));
    if (written && !profile->all.weight && !profile->all.baseline)
        cli_note("no samples match, so the export is empty; try a longer range or fewer filters");
    profile_free(profile);
    return written ? STATUS_DONE : cli_fail(&error);
}

static int run_export(int argc, char **argv)
{
    const char *format_name = NULL, *path = NULL;
    const struct cli_option options[] = {
        { "format", 'f', "FORMAT",
          "html, pprof, speedscope, csv or collapsed (as FILE's name says, or else collapsed)",
          .text = &format_name },
        { "output", 'o', "FILE", "where to write, instead of standard output", .text = &path },
        { .group = inquiry_options },
        { 0 },
    };
    char **operands = cli_parse(&export_subcommand, options, argc, argv);
    struct error error;
    if (path && !strcmp(path, "-"))
        path = NULL;
    const struct export_format *format = path && !format_name ? export_format_of_path(path) : NULL;
    if (!format && !(format = export_format_find(format_name ? format_name : "collapsed", &error)))
        return cli_usage(&export_subcommand, "%s", error.text);
    if (format->binary && !path && isatty(STDOUT_FILENO))
        return cli_usage(&export_subcommand, "%s is binary; give -o FILE, or a pipe", format->name);
    if (path && is_same_file(path, operands[0]))
        return cli_usage(&export_subcommand, "%s is the snapshot itself; give -o another name", path);

    struct inquiry inquiry = { .query = QUERY_DEFAULT };
    inquiry.query.frames = FRAMES_ALL;
    inquiry.query.level = format->level;
    int status = inquiry_open(&inquiry, &export_subcommand, operands[0]);
    if (status == STATUS_DONE)
        status = write_export(&inquiry, format, path);
    inquiry_close(&inquiry);
    return status;
}

const struct subcommand export_subcommand = {
    .name = "export",
    .usage = "TARGET --format FORMAT [QUERY] [-o FILE]",
    .summary = "write stacks for other tools",
    .details = INQUIRY_HELP,
    .min_operands = 1,
    .max_operands = 1,
    .run = run_export,
};
