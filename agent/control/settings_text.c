#include "control/settings_text.h"

#include "base/trim.h"
#include "control/text_file.h"

struct reading {
    bool (*apply)(void *target, const char *key, const char *value, struct error *error);
    void *target;
};

static bool take_setting(void *target, char *line, bool indented, struct error *error)
{
    (void)indented;
    const struct reading *reading = target;
    const char *key = trim(strsep(&line, "="));
    return line ? reading->apply(reading->target, key, trim(line), error)
                : fail(error, "\"%.64s\" is not key=value", key);
}

bool settings_each(const char *text,
                   bool (*apply)(void *target, const char *key, const char *value, struct error *error),
                   void *target, struct error *error)
{
    return text_each_line(text, "settings", take_setting, &(struct reading){ apply, target }, error);
}
