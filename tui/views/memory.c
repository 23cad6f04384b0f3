#include "views/memory.h"

#include "analysis/libraries.h"
#include "views/profile_view.h"

bool memory_view_begin(struct screen *screen, const struct liveness_summary *summary, struct pen *title,
                       struct rect area, const char *heading)
{
    const struct recording *recording = screen->recording;
    pen_format(title, STYLE_TITLE, " %s ", heading);
    if (!summary->recorded) {
        draw_explanation(title->canvas, area, "Allocations were not recorded",
                         screen->link
                             ? "Enter starts heap sampling, which is cheap enough to leave on."
                             : "The agent's option `alloc` records them, as does r on a running JVM.");
        return false;
    }
    pen_optional(title, STYLE_TEXT, " %s from %s ", format_duration(range_length(summary->range)).text,
                 time_on_clock(recording, summary->range.from, 0).text);
    if (allocation_precision(recording, KIND_LIVE) == PRECISION_ESTIMATED)
        pen_optional(title, STYLE_DIM, " estimated ");
    if (summary->watched && summary->collected)
        pen_optional(title, STYLE_DIM, " as of the GC at %s ",
                     time_on_clock(recording, summary->collected, 0).text);
    else if (summary->watched)
        pen_optional(title, STYLE_WARNING, " no GC yet ");
    return true;
}

bool memory_view_offer(struct screen *screen, struct command command)
{
    if (command.action != ACTION_ENTER)
        return false;
    screen_call(screen, "startAllocationRecording", NULL,
                (struct call){ "Starting heap sampling", "Heap sampling is on; r stops it." });
    return true;
}

void draw_class_name(struct pen *pen, const char *name)
{
    size_t package = class_package_length(name);
    pen_qualified(pen, package ? label_style(class_label_kind(name)) : STYLE_TEXT, name,
                  name + (package ? package + 1 : 0));
}
