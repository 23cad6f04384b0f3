#include "base/clock.h"
#include "base/json.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/subcommands.h"
#include "client/discovery.h"

#include <stdio.h>
#include <unistd.h>

/* CPU use is what changes between two scans this far apart. */
#define MEASURING_TIME (100 * MILLISECOND)

static void put_text(json_object *object, const char *key, const char *text)
{
    struct buffer valid = { 0 };
    text_append(&valid, text);
    json_put(object, key, text[0] ? json_object_new_string(buffer_text(&valid)) : NULL);
    buffer_release(&valid);
}

static void print_json(const struct jvm_list *list)
{
    json_object *rows = json_object_new_array();
    for (size_t i = 0; i < list->count; i++) {
        const struct jvm *jvm = &list->items[i];
        json_object *row = json_append(rows, json_object_new_object());
        char percent[32];
        snprintf(percent, sizeof percent, "%.1f", jvm->cpu_percent);
        json_put_int(row, "pid", jvm->pid);
        put_text(row, "name", jvm->name);
        put_text(row, "user", jvm->user);
        put_text(row, "jdk", jvm->jdk);
        json_put_int(row, "uptime_us", jvm->uptime);
        json_put(row, "cpu_percent", json_object_new_double_s(jvm->cpu_percent, percent));
        json_put_int(row, "rss_bytes", jvm->resident_bytes);
        json_put_bool(row, "stopped", jvm->stopped);
        json_put(row, "agent", jvm->restricted ? NULL : json_object_new_boolean(jvm->has_agent));
        json_put(row, "port", jvm->port ? json_object_new_int(jvm->port) : NULL);
    }
    puts(json_text(rows));
    json_object_put(rows);
}

static void print_table(const struct jvm_list *list)
{
    puts("    PID  USER        JDK             UP    CPU    MEMORY  AGENT       NAME");
    for (size_t i = 0; i < list->count; i++) {
        const struct jvm *jvm = &list->items[i];
        char agent[20];
        if (jvm->port)
            snprintf(agent, sizeof agent, "port %d", jvm->port);
        else
            snprintf(agent, sizeof agent, "%s", jvm->restricted ? "?" : jvm->has_agent ? "no port" : "no");
        struct buffer line = { 0 };
        buffer_printf(&line, "%7d  ", jvm->pid);
        text_append_padded(&line, jvm->user, 10);
        buffer_printf(&line, "  ");
        text_append_padded(&line, jvm->jdk[0] ? jvm->jdk : "?", 10);
        buffer_printf(&line, "%8s %5.0f%% %9s  %-10s  ", format_duration(jvm->uptime).text, jvm->cpu_percent,
                      format_bytes(jvm->resident_bytes).text, agent);
        text_append(&line, jvm->name);
        printf("%s%s\n", buffer_text(&line), jvm->stopped ? " (stopped)" : "");
        buffer_release(&line);
    }
    if (!list->count)
        cli_note("no JVM is running; `jspike demo` starts one to look at");
}

static int run_ps(int argc, char **argv)
{
    bool json = false;
    const struct cli_option options[] = { { "json", 0, NULL, "print an array of objects", .flag = &json },
                                          { 0 } };
    cli_parse(&ps_subcommand, options, argc, argv);

    struct jvm_list list = { 0 };
    struct error error;
    bool done = discovery_scan(&list, &error);
    if (done && list.count) {
        usleep(MEASURING_TIME);
        done = discovery_scan(&list, &error);
    }
    if (done)
        (json ? print_json : print_table)(&list);
    array_release(&list);
    return done ? STATUS_DONE : cli_fail(&error);
}

const struct subcommand ps_subcommand = {
    .name = "ps",
    .usage = "[--json]",
    .summary = "list the JVMs on this machine",
    .details = "CPU is in percent of one core. A ? stands for what only root may know of another user's JVM.",
    .run = run_ps,
};
