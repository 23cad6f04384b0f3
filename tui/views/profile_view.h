/* What the hot spots, the call tree, the flame graph and the callers share. */
#pragma once

#include "ui/outline.h"
#include "ui/screen.h"

#define CALLS_HEADING "Method, then what it calls"

/* Its analyzer is NULL if nothing is compared. */
struct baseline profile_view_baseline(const struct screen *screen);
/* Returns false while the query is still being prepared. Otherwise *profile is new, or NULL after an error
 * that has been reported. */
bool profile_view_query(struct screen *screen, struct profile **profile);
/* Draws the title and the lines on the spike and the baseline, which it takes from the area. Returns false,
 * after saying why, if there is nothing more to draw. */
bool profile_view_begin(struct screen *screen, const struct profile *profile, struct pen *title,
                        struct rect *area);
/* The keys that change the query. `label` is what the cursor is on, or NULL. */
bool profile_view_act(struct screen *screen, const struct label *label, struct command command);

unsigned label_style(enum label_kind kind);
void draw_label(struct pen *pen, const struct label *label);
/* "81% ±5" */
void draw_share(struct pen *pen, const struct profile *profile, struct amount amount);
void draw_share_bar(struct pen *pen, const struct profile *profile, const struct label *label,
                    struct amount amount);
void draw_change(struct pen *pen, const struct profile *profile, struct amount amount);
void draw_outline(struct outline *outline, const struct profile *profile, struct canvas *canvas,
                  struct rect area, const char *heading);
/* In the unit of the profile. */
void draw_weight(struct pen *pen, unsigned style, const struct profile *profile, int64_t weight);
struct table_column samples_column(const struct profile *profile);
