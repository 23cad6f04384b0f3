/* The dialog that writes what the present tab shows to a file in the current folder. */
#include "views/profile_view.h"

#include "export/export.h"
#include "recording/snapshot.h"

#include <unistd.h>

static void fill(struct screen *screen, struct dialog *dialog)
{
    struct query query = screen_query(screen);
    struct range range = range_recorded(screen->recording, query.range);
    char text[256];
    snprintf(text, sizeof text, "%.100s from %s to %s, with the filters and baseline that are set.",
             query_title(&query, screen->recording), time_on_clock(screen->recording, range.from, 1).text,
             time_on_clock(screen->recording, range.to, 1).text);
    dialog_begin(dialog, screen->body, 56);
    dialog_title(dialog, "Export to this folder");
    dialog_say(dialog, STYLE_TEXT, text);
    for (size_t i = 0; i < export_format_count; i++)
        dialog_offer(dialog, i, export_formats[i].name, "", STYLE_TEXT, export_formats[i].reader);
}

static bool write_file(const struct export_format *format, const struct profile *profile,
                       struct new_file *file, struct error *error)
{
    json_object *info = recording_document(profile->recording, "info");
    char pattern[NAME_MAX], stem[NAME_MAX];
    snprintf(pattern, sizeof pattern, SNAPSHOT_NAME_FORMAT "-%.40s", profile->kind);
    snapshot_name(pattern, json_get_text(info, "name"), json_get_int(info, "pid"), stem);
    if (!new_file_open(file, ".", error))
        return false;
    bool written = export_and_close(format, profile, fdopen(dup(file->fd), "w"), stem, error) &&
                   new_file_publish(file, stem, format->extension, error);
    new_file_close(file);
    return written;
}

static void choose(struct screen *screen, size_t id)
{
    const struct export_format *format = &export_formats[id];
    struct query query = screen_query(screen);
    /* A table keeps the rows that are on show. The other formats' viewers do their own folding. */
    if (format->write != export_csv)
        query.frames = FRAMES_ALL;
    if (query.level == LEVEL_METHOD)
        query.level = format->level;
    struct baseline baseline = profile_view_baseline(screen);
    struct error error;
    struct new_file file;
    struct profile *profile =
        profile_new(screen->analyzer, &query, baseline.analyzer ? &baseline : NULL, &error);
    screen_open(screen, NULL, 0);
    if (profile && !profile->all.weight && !profile->all.baseline)
        screen_say(screen, true,
                   "Not exported: no samples match. Widen the range, or clear the filters with x.");
    else if (profile && write_file(format, profile, &file, &error))
        screen_say(screen, false, "Exported %s", file.path);
    else
        screen_say(screen, true, "Not exported: %s", error.text);
    profile_free(profile);
}

static const struct hint hints[] = { { ACTION_UP, "move" }, { ACTION_ENTER, "export" }, { 0 } };

const struct dialog_type export_dialog = { fill, choose, hints };
