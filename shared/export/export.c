#include "export/export.h"

#include "base/choice.h"

static const struct export_format formats[] = {
    { "collapsed", ".collapsed", export_collapsed },
};

const struct export_format *export_format_find(const char *name, struct error *error)
{
    int index = choice_find("format", name, formats, COUNT_OF(formats), sizeof *formats, error);
    return index < 0 ? NULL : &formats[index];
}
