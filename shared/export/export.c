#include "export/export.h"

#include <string.h>

static const struct export_format formats[] = {
    { "collapsed", ".collapsed", export_collapsed },
};

const struct export_format *export_format_find(const char *name, struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (!strcasecmp(formats[i].name, name))
            return &formats[i];
    struct buffer names = { 0 };
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        buffer_printf(&names, "%s%s", i ? ", " : "", formats[i].name);
    error_set(error, "there is no format '%s'; choose from: %s", name, buffer_text(&names));
    buffer_release(&names);
    return NULL;
}
