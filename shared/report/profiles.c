/* Hot spots, the call tree and callers. */
#include "report/views.h"

#include "analysis/patterns.h"

#include <string.h>

/* Deeper nodes are indented no further, and say their depth instead. */
enum { DEEPEST_INDENT = 60 };

static void write_heading(const struct report *report, const struct profile *profile, struct sheet *sheet)
{
    const struct query *query = &report->query;
    sheet_text(sheet, "kind", NULL, query->kind);
    sheet_text(sheet, "unit", NULL, profile->unit);
    sheet_text(sheet, "by", NULL, level_names[query->level]);
    sheet_value(sheet, "weight", NULL, profile->all.weight, profile->unit);
    sheet_value(sheet, "samples", NULL, profile->all.samples, UNIT_COUNT);
    sheet_flag(sheet, "thinned", profile->thinned);
    sheet_line(sheet, "%s   %s %s %s   %s %s%s", sheet_range_text(report->recording, profile->range).text,
               format_value(profile->all.weight, profile->unit).text, query->count ? "counted in" : "of",
               profile->title, format_count(profile->all.samples).text,
               profile_noun(profile, profile->all.samples), profile->thinned ? " (thinned)" : "");
    if (profile->compared) {
        sheet_open_object(sheet, "baseline");
        sheet_time(sheet, "from", NULL, profile->baseline_range.from);
        sheet_time(sheet, "to", NULL, profile->baseline_range.to);
        sheet_value(sheet, "weight", NULL, profile->all.baseline, profile->unit);
        sheet_share(sheet, "scale", NULL, profile->baseline_scale);
        sheet_close(sheet);
        char scaled[80] = "";
        if (profile->baseline_scale != 1)
            snprintf(scaled, sizeof scaled, ", or %s in as long a time",
                     format_value(profile->all.weight - profile_change(profile, profile->all), profile->unit)
                         .text);
        sheet_line(
            sheet, "%s   %s in the baseline%s",
            sheet_range_text(analyzer_recording(report->baseline->analyzer), profile->baseline_range).text,
            format_value(profile->all.baseline, profile->unit).text, scaled);
    }
    sheet_blank_line(sheet);
    if (!profile->all.weight && !profile->all.baseline && !(profile->counts_calls && profile->all.samples))
        sheet_line(sheet, "No samples match. Try a longer range or fewer filters.");
}

static void write_amounts(const struct profile *profile, struct sheet *sheet, struct amount self,
                          struct amount total)
{
    const struct {
        const char *key;
        struct amount amount;
    } parts[] = { { "self", self }, { "total", total } };
    for (size_t i = 0; sheet->json && i < COUNT_OF(parts); i++) {
        struct amount amount = parts[i].amount;
        sheet_open_object(sheet, parts[i].key);
        sheet_value(sheet, "weight", NULL, amount.weight, profile->unit);
        sheet_value(sheet, "samples", NULL, amount.samples, UNIT_COUNT);
        sheet_share(sheet, "share", NULL, profile_share(profile, amount));
        sheet_share(sheet, "error", NULL, profile_error(profile, amount));
        if (profile->compared) {
            sheet_value(sheet, "baseline", NULL, amount.baseline, profile->unit);
            sheet_value(sheet, "change", NULL, profile_change(profile, amount), profile->unit);
        }
        sheet_close(sheet);
    }
}

/* The columns that lead a row of text. */
static void write_main_amount(const struct profile *profile, struct sheet *sheet, const char *heading,
                              struct amount amount)
{
    if (profile->compared) {
        int64_t change = profile_change(profile, amount);
        sheet_figure(sheet, "CHANGE", format_change(change, profile->unit).text);
        sheet_value(sheet, NULL, "BEFORE", amount.weight - change, profile->unit);
    } else {
        sheet_share(sheet, NULL, "SHARE", profile_share(profile, amount));
        if (!profile->counts_calls || !profile->exact)
            sheet_share(sheet, NULL, "+/-", profile_error(profile, amount));
    }
    sheet_value(sheet, NULL, heading, amount.weight, profile->unit);
}

static void write_samples(const struct profile *profile, struct sheet *sheet, struct amount self,
                          struct amount leading)
{
    sheet_value(sheet, NULL, profile->counts_calls ? "CALLS" : "SAMPLES",
                (profile->counts_calls ? self : leading).samples, UNIT_COUNT);
}

static const char *name_heading(const struct report *report)
{
    static const char *const headings[LEVELS] = { "METHOD", "LINE",  "CLASS",   "PACKAGE", "THREAD",
                                                  "POOL",   "STATE", "SUBJECT", "CATEGORY" };
    return headings[report->query.level];
}

static void write_hotspot(const struct report *report, const struct profile *profile,
                          const struct hotspot *hotspot, struct sheet *sheet)
{
    struct hotspot_detail detail = profile_detail(profile, hotspot->label);
    struct amount leading = report->by_total ? hotspot->total : hotspot->self;
    sheet_open_row(sheet);
    sheet_text(sheet, "name", NULL, hotspot->label->name);
    write_amounts(profile, sheet, hotspot->self, hotspot->total);
    write_main_amount(profile, sheet, report->by_total ? "TOTAL" : "SELF", leading);
    sheet_value(sheet, NULL, report->by_total ? "SELF" : "TOTAL",
                (report->by_total ? hotspot->self : hotspot->total).weight, profile->unit);
    write_samples(profile, sheet, hotspot->self, leading);

    struct buffer text = { 0 };
    buffer_printf(&text, detail.line ? "%s:%u" : "%s", hotspot->label->name, detail.line);
    sheet_text(sheet, NULL, name_heading(report), buffer_text(&text));
    sheet_value(sheet, "line", NULL, detail.line, UNIT_COUNT);
    sheet_text(sheet, "library", "IN", detail.library);
    sheet_text(sheet, "subject", report->query.level == LEVEL_SUBJECT ? NULL : "MOSTLY", detail.subject);
    sheet_text(sheet, "thread", NULL, detail.thread);
    sheet_value(sheet, "threads", NULL, (int64_t)detail.threads, UNIT_COUNT);
    buffer_clear(&text);
    if (report->query.level != LEVEL_THREAD)
        buffer_printf(&text, detail.threads > 1 ? "%s, +%zu" : "%s", detail.thread, detail.threads - 1);
    sheet_text(sheet, NULL, "THREADS", buffer_text(&text));
    buffer_release(&text);
    sheet_close(sheet);
}

static int compare_totals(const void *left, const void *right, void *profile)
{
    const struct hotspot *a = left, *b = right;
    int order =
        DESCENDING(llabs(profile_change(profile, a->total)), llabs(profile_change(profile, b->total)));
    return order ? order : strcmp(a->label->name, b->label->name);
}

bool report_hotspots(const struct report *report, struct sheet *sheet, struct error *error)
{
    struct profile *profile = profile_new(report->analyzer, &report->query, report->baseline, error);
    if (!profile)
        return false;
    if (report->by_total)
        qsort_r(profile->hotspots.items, profile->hotspots.count, sizeof(struct hotspot), compare_totals,
                profile);
    write_heading(report, profile, sheet);
    size_t rows = 0;
    sheet_open_list(sheet, "hotspots");
    for (size_t i = 0; i < profile->hotspots.count; i++) {
        const struct hotspot *hotspot = &profile->hotspots.items[i];
        /* Methods that only call others would be noise at the end of a short table. */
        bool listed = sheet->json || report->by_total || hotspot->self.weight || hotspot->self.baseline;
        if (listed && rows++ < report->top)
            write_hotspot(report, profile, hotspot, sheet);
    }
    sheet_close(sheet);
    report_rest(sheet, report->top, rows);
    profile_free(profile);
    return true;
}

struct walk {
    const struct report *report;
    const struct profile *profile;
    struct sheet *sheet;
    struct amount whole;
    unsigned first_depth;
    struct buffer name;
    size_t left_out;
};

static void write_node(struct walk *walk, const struct tree_node *node)
{
    struct sheet *sheet = walk->sheet;
    unsigned depth = node->depth - walk->first_depth;
    sheet_open_row(sheet);
    sheet_text(sheet, "name", NULL, node->label->name);
    sheet_value(sheet, "depth", NULL, depth, UNIT_COUNT);
    sheet_flag(sheet, "folded", node->label->folded);
    write_amounts(walk->profile, sheet, node->self, node->total);
    write_main_amount(walk->profile, sheet, "TOTAL", node->total);
    sheet_nonzero(sheet, NULL, "SELF", node->self.weight, walk->profile->unit);
    write_samples(walk->profile, sheet, node->self, node->total);
    buffer_clear(&walk->name);
    buffer_printf(&walk->name, depth > DEEPEST_INDENT ? "%*s(%u) " : "%*s", (int)MIN(depth, DEEPEST_INDENT),
                  "", depth);
    buffer_printf(&walk->name, "%s%s", node->label->name, node->label->folded ? " ..." : "");
    sheet_text(sheet, NULL, name_heading(walk->report), buffer_text(&walk->name));
    sheet_close(sheet);
}

static void write_subtree(struct walk *walk, struct tree_node *node)
{
    if (node->label)
        write_node(walk, node);
    double least = walk->report->least_share;
    size_t count;
    struct tree_node *children = tree_children(node, &count);
    for (size_t i = 0; i < count && !walk->sheet->failed; i++) {
        struct amount total = children[i].total;
        if ((total.weight && (double)total.weight >= least * (double)walk->whole.weight) ||
            (total.baseline && (double)total.baseline >= least * (double)walk->whole.baseline))
            write_subtree(walk, &children[i]);
        else
            walk->left_out++;
    }
    tree_prune(node);
}

/* Frees the tree, which may be NULL, and the profile. */
static bool write_tree(const struct report *report, struct profile *profile, struct tree_node *root,
                       struct sheet *sheet, struct error *error)
{
    struct walk walk = { report, profile, sheet };
    if (root) {
        walk.whole = root->total;
        walk.first_depth = root->label ? 0 : 1;
        write_heading(report, profile, sheet);
        sheet_open_list(sheet, "nodes");
        write_subtree(&walk, root);
        sheet_close(sheet);
        sheet_value(sheet, "branchesLeftOut", NULL, (int64_t)walk.left_out, UNIT_COUNT);
    }
    if (walk.left_out)
        sheet_line(sheet, "... and %s under %s; --min 0 shows all",
                   walk.left_out == 1 ? "a branch" : "branches", format_percent(report->least_share).text);
    bool complete = root && !tree_failed(root);
    buffer_release(&walk.name);
    tree_free(root);
    profile_free(profile);
    return complete || fail(error, OUT_OF_MEMORY);
}

bool report_tree(const struct report *report, struct sheet *sheet, struct error *error)
{
    struct profile *profile = profile_new(report->analyzer, &report->query, report->baseline, error);
    return profile && write_tree(report, profile, tree_of_calls(profile), sheet, error);
}

/* The match with the most weight. With no patterns, the top hot spot. */
static const struct label *choose_callee(const struct profile *profile, const char *patterns)
{
    if (!patterns_given(patterns))
        return profile->hotspots.count ? profile->hotspots.items[0].label : NULL;
    const struct hotspot *best = NULL;
    for (size_t i = 0; i < profile->hotspots.count; i++) {
        const struct hotspot *hotspot = &profile->hotspots.items[i];
        if (!strcmp(patterns, hotspot->label->name))
            return hotspot->label;
        if ((!best || hotspot->total.weight > best->total.weight) &&
            patterns_match_frame(patterns, hotspot->label->name, hotspot->label->brief))
            best = hotspot;
    }
    return best ? best->label : NULL;
}

bool report_callers(const struct report *report, struct sheet *sheet, struct error *error)
{
    struct profile *profile = profile_new(report->analyzer, &report->query, report->baseline, error);
    if (!profile)
        return false;
    const char *patterns = report->method ? report->method : report->query.focus;
    bool of_subject = !report->method && patterns_given(report->query.subjects);
    const struct label *callee =
        of_subject ? profile_subject(profile, report->query.subjects) : choose_callee(profile, patterns);
    if (callee || !profile->hotspots.count)
        return write_tree(report, profile, callee ? tree_of_callers(profile, callee) : tree_of_calls(profile),
                          sheet, error);
    profile_free(profile);
    return fail(error,
                "no sample has a frame that matches '%s'; `jspike report hotspots --sort total` lists names",
                of_subject ? report->query.subjects : patterns);
}
