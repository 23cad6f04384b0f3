#include "base/choice.h"

#include "base/buffer.h"

#include <strings.h>

int choice_find(const char *what, const char *text, const void *rows, size_t count, size_t row_size,
                struct error *error)
{
    struct buffer names = { 0 };
    size_t i = 0;
    for (; i < count; i++) {
        const char *name = *(const char *const *)((const char *)rows + i * row_size);
        if (!strcasecmp(name, text))
            break;
        buffer_printf(&names, "%s%s", i == 0 ? "" : i + 1 < count ? ", " : " or ", name);
    }
    if (i == count)
        error_set(error, "there is no %s '%s'; choose %s", what, text, buffer_text(&names));
    buffer_release(&names);
    return i < count ? (int)i : -1;
}
