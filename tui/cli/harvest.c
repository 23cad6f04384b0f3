#include "cli/harvest.h"

#include "cli/cli.h"
#include "recording/snapshot.h"
#include "report/report.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define EXIT_MARK "-shutdown"

enum { HOT_SPOT_ROWS = 15 };

static bool discards(const struct harvest *harvest)
{
    return harvest->output && strcmp(harvest->output, "/dev/null") == 0;
}

static bool open_destination(const struct harvest *harvest, struct new_file *file, struct error *error)
{
    return new_file_open_beside(file, harvest->output ? harvest->output : "./new", error);
}

static bool check_output(struct harvest *harvest, struct error *error)
{
    const char *output = harvest->output;
    struct stat status;
    if (output && lstat(output, &status) == 0) {
        if (!S_ISREG(status.st_mode))
            return fail(error, "%s is not a regular file; give -o the name of a new file", output);
        if (status.st_size > 0 && !harvest->overwrite)
            return fail(error, "%s exists; choose another name, or add --force to replace it", output);
        harvest->overwrite = true;
    } else if (output && (errno != ENOENT || !basename(output)[0])) {
        return fail(error, "cannot write '%s': %s; give -o the name of a new file", output, strerror(errno));
    }
    struct new_file file;
    if (!open_destination(harvest, &file, error))
        return false;
    new_file_close(&file);
    return true;
}

bool harvest_prepare(struct harvest *harvest, struct error *error)
{
    if (!discards(harvest) && !check_output(harvest, error))
        return false;
    /* The folder's name goes into the agent's options, which commas separate. */
    const char *temporary = getenv("TMPDIR");
    if (!temporary || temporary[0] != '/' || strchr(temporary, ','))
        temporary = "/tmp";
    snprintf(harvest->folder, sizeof harvest->folder, "%s/jspike-run-XXXXXX", temporary);
    return mkdtemp(harvest->folder) ||
           fail(error, "cannot write in %s: %s; name another folder in TMPDIR", temporary, strerror(errno));
}

static bool copy_content(const char *source, struct new_file *file, struct error *error)
{
    int fd = open(source, O_RDONLY | O_CLOEXEC);
    char block[64 * 1024];
    ssize_t count = -1;
    while (fd >= 0 && (count = read(fd, block, sizeof block)) > 0 &&
           new_file_write(file, block, (size_t)count, error))
        continue;
    if (count < 0)
        error_set(error, "cannot read %s: %s", source, strerror(errno));
    if (fd >= 0)
        close(fd);
    return count == 0;
}

/* Takes the last component of `path` as its name, or a numbered form of it if that is in use. */
static bool publish_like(struct new_file *file, const char *path, struct error *error)
{
    const char *name = basename(path);
    const char *extension = strrchr(name, '.');
    if (!extension)
        extension = strchr(name, 0);
    char stem[NAME_MAX + 1];
    snprintf(stem, sizeof stem, "%.*s", (int)(extension - name), name);
    return new_file_publish(file, stem, extension, error);
}

static void move_file(const struct harvest *harvest, const char *source, bool is_main)
{
    struct new_file file;
    struct error error;
    bool done = open_destination(harvest, &file, &error);
    if (done) {
        const char *wanted = is_main ? harvest->output : NULL;
        done = copy_content(source, &file, &error) &&
               (wanted && harvest->overwrite ? new_file_replace(&file, wanted, &error)
                                             : publish_like(&file, wanted ? wanted : source, &error));
        new_file_close(&file);
    }
    if (done) {
        unlink(source);
        cli_note("%s %s", is_main ? "saved" : "also saved", file.path);
    } else {
        cli_note("the snapshot stays at %s: %s", source, error.text);
    }
}

static int64_t cpu_time_of(const struct recording *recording)
{
    uint32_t channel = recording_channel(recording, CHANNEL_SAMPLES, "cpu");
    int64_t total = 0;
    for (size_t i = 0; i < recording->segments.count; i++) {
        const struct track *track = segment_track(recording->segments.items[i], channel);
        for (size_t j = 0; j < track->samples.count; j++)
            total += (int64_t)track->samples.items[j].weight;
    }
    return total;
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static void path_of(const struct harvest *harvest, const struct dirent *entry, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s/%s", harvest->folder, entry->d_name);
}

/* Returns the index of the file that it reported on, or -1. */
static int report_busiest(const struct harvest *harvest, struct dirent *const *entries, int count)
{
    struct recording *busiest = NULL;
    int index = -1;
    struct error error;
    for (int i = 0; i < count; i++) {
        if (!strstr(entries[i]->d_name, EXIT_MARK))
            continue;
        char path[PATH_MAX];
        path_of(harvest, entries[i], path);
        struct recording *recording = snapshot_open(path, &error);
        if (!recording) {
            cli_note("%s", error.text);
        } else if (busiest && cpu_time_of(recording) <= cpu_time_of(busiest)) {
            recording_free(recording);
        } else {
            recording_free(busiest);
            busiest = recording;
            index = i;
        }
    }
    if (busiest && !report_hotspots_brief(busiest, stderr, HOT_SPOT_ROWS, &error))
        cli_note("%s", error.text);
    recording_free(busiest);
    return index;
}

bool harvest_collect(const struct harvest *harvest)
{
    struct dirent **entries = NULL;
    int count = scandir(harvest->folder, &entries, is_visible, alphasort);
    int busiest = report_busiest(harvest, entries, count);
    for (int i = 0; i < count; i++) {
        char path[PATH_MAX];
        path_of(harvest, entries[i], path);
        if (discards(harvest))
            unlink(path);
        else
            move_file(harvest, path, i == busiest);
        free(entries[i]);
    }
    free(entries);
    rmdir(harvest->folder);
    return busiest >= 0;
}
