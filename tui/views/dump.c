/* The dialogs that pause the JVM for its heap, each after saying for how long, and the way to the browser. */
#include "ui/screen.h"

#include "analysis/histogram.h"
#include "base/clock.h"

#include <stdio.h>

enum { CANCEL, MEMORY_SNAPSHOT, HPROF, BROWSE, COMPARE, LIVE_HISTOGRAM, FULL_HISTOGRAM };

static void choose(struct screen *screen, size_t id);

static const struct dialog_type heap_dialog = {
    NULL, choose, (const struct hint[]){ { ACTION_UP, "move" }, { ACTION_ENTER, "choose" }, { 0 } }
};

static struct dialog *begin(struct screen *screen, const char *title)
{
    screen_open(screen, &heap_dialog, 0);
    dialog_begin(&screen->dialog, screen->body, 64);
    dialog_title(&screen->dialog, title);
    return &screen->dialog;
}

static void offer(struct dialog *dialog, size_t id, const char *label, const char *note)
{
    dialog_offer(dialog, id, label, "", STYLE_TEXT, note);
    dialog->table.count = dialog->items.count;
}

static void offer_browsing(struct screen *screen, const char *label)
{
    const struct heap_visit *visit = &screen->heap_visit;
    const char *note = screen->remote && visit->file.at_jvm ? "downloads it to this folder" : "";
    if (visit->file.path[0])
        offer(&screen->dialog, BROWSE, label, note);
    if (visit->earlier.path[0])
        offer(&screen->dialog, COMPARE, "Compare the last two", "shows what grew");
}

static void captured(struct screen *screen, json_object *reply)
{
    struct heap_visit *visit = &screen->heap_visit;
    if (!reply)
        return;
    visit->earlier = visit->file;
    snprintf(visit->file.path, sizeof visit->file.path, "%s", json_get_text(reply, "path"));
    visit->file.at_jvm = true;
    if (screen->dialog_type || screen->prompt)
        return;
    struct dialog *dialog = begin(screen, "The heap is saved");
    offer_browsing(screen, "Browse it");
    offer(dialog, CANCEL, "Not now", "S offers it again");
}

static void choose(struct screen *screen, size_t id)
{
    screen_open(screen, NULL, 0);
    if (id == MEMORY_SNAPSHOT || id == HPROF) {
        screen_call(screen, id == HPROF ? "captureHprofSnapshot" : "captureMemorySnapshot", NULL,
                    (struct call){ "Dumping the heap", "The JVM wrote", captured });
    } else if (id == BROWSE || id == COMPARE) {
        screen->heap_visit.due = true;
        screen->heap_visit.compare = id == COMPARE;
    } else if (id != CANCEL) {
        json_object *parameters = json_object_new_object();
        json_put_bool(parameters, "garbage", id == FULL_HISTOGRAM);
        screen_call(screen, HISTOGRAM_COMMAND, parameters, (struct call){ "Counting objects" });
    }
}

static void say_pause(struct dialog *dialog, int64_t pause)
{
    char text[128];
    int64_t step = MILLISECOND;
    while (pause / step >= 20)
        step *= 10;
    pause = pause / step * step + step;
    snprintf(text, sizeof text, "The application will pause for about %s.", format_duration(pause).text);
    dialog_say(dialog, STYLE_TITLE, text);
}

static void dump_estimated(struct screen *screen, json_object *reply)
{
    if (!reply)
        return;
    struct dialog *dialog = begin(screen, "Heap dump");
    int64_t bytes = json_get_int(reply, "bytes"), free_bytes = json_get_int(reply, "freeBytes");
    bool fits = bytes <= free_bytes;
    char text[1024];
    say_pause(dialog, json_get_int(reply, "pause"));
    snprintf(text, sizeof text, "The file will take up to %s, %s %s %s free in %s, on the JVM's machine.",
             format_bytes(bytes).text, fits ? "of the" : "but only", format_bytes(free_bytes).text,
             fits ? "that are" : "are", json_get_text(reply, "folder"));
    dialog_say(dialog, fits ? STYLE_TEXT : STYLE_BAD, text);
    dialog_say(dialog, STYLE_DIM,
               fits ? "It holds every secret that is in the heap."
                    : "Make room there, or change the agent's dir=.");
    offer(dialog, CANCEL, "Cancel", "");
    if (fits) {
        offer(dialog, MEMORY_SNAPSHOT, "Memory snapshot", "the recording and the heap");
        offer(dialog, HPROF, "HPROF dump", "the heap alone, for other tools too");
    }
    offer_browsing(screen, "Browse the last one");
}

void dump_dialog_open(struct screen *screen)
{
    bool live = screen->link && link_state(screen->link) != LINK_ENDED;
    if (live || !screen->heap_visit.file.path[0])
        screen_call(screen, "estimateHeapDump", NULL,
                    (struct call){ "Estimating the heap dump", NULL, dump_estimated });
    else
        screen->heap_visit.due = true;
}

static void histogram_estimated(struct screen *screen, json_object *reply)
{
    if (!reply)
        return;
    struct dialog *dialog = begin(screen, "Class histogram");
    say_pause(dialog, json_get_int(reply, "histogramPause"));
    offer(dialog, CANCEL, "Cancel", "");
    offer(dialog, LIVE_HISTOGRAM, "Live objects", "collects garbage first");
    offer(dialog, FULL_HISTOGRAM, "Including garbage", "pauses for less");
}

void histogram_dialog_open(struct screen *screen)
{
    screen_call(screen, "estimateHeapDump", NULL,
                (struct call){ "Estimating the pause", NULL, histogram_estimated });
}
