#include "export/export.h"

#include "base/choice.h"

#include <errno.h>
#include <fnmatch.h>
#include <string.h>

const struct export_format export_formats[] = {
    { "html", ".html", "a flame graph for a browser", export_html },
    { "pprof", ".pb.gz", "go tool pprof, Parca, Pyroscope", export_pprof, LEVEL_LINE, true },
    { "speedscope", ".speedscope.json", "speedscope", export_speedscope },
    { "csv", ".csv", "hot spots for a spreadsheet", export_csv },
    { "collapsed", ".collapsed", "flamegraph.pl and scripts", export_collapsed },
};
const size_t export_format_count = COUNT_OF(export_formats);

const struct export_format *export_format_find(const char *name, struct error *error)
{
    int index =
        choice_find("format", name, export_formats, export_format_count, sizeof *export_formats, error);
    return index < 0 ? NULL : &export_formats[index];
}

const struct export_format *export_format_of_path(const char *path)
{
    for (const struct export_format *format = export_formats; format < export_formats + export_format_count;
         format++) {
        char pattern[64];
        snprintf(pattern, sizeof pattern, "*@(%s|.%s)", format->extension, format->name);
        if (fnmatch(pattern, path, FNM_EXTMATCH | FNM_CASEFOLD) == 0)
            return format;
    }
    return NULL;
}

bool export_and_close(const struct export_format *format, const struct profile *profile, FILE *out,
                      const char *path, struct error *error)
{
    bool written = out && format->write(profile, out, error), failed = !out || ferror(out);
    if ((out && fclose(out)) || failed)
        return fail(error, "cannot write %s: %s", path, strerror(errno));
    return written;
}
