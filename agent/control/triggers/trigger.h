/* A trigger: an event, its limits, and the actions that follow it. */
#pragma once

#include "base/array.h"
#include "base/buffer.h"
#include "control/commands.h"
#include "control/triggers/method_pattern.h"
#include "instrument/hooks.h"

#include <stdatomic.h>

enum { MAX_TRIGGERS = 64, MAX_TRIGGER_ACTIONS = 32, TRIGGER_OUTCOME_BYTES = 512 };

enum trigger_event {
    ON_TIMER,
    ON_METHOD,
    ON_CPU_USE,
    ON_MEMORY_USE,
    ON_OUT_OF_MEMORY,
    ON_JVM_START,
    ON_JVM_EXIT,
    ON_DEADLOCK,
    ON_GC_PAUSE,
    TRIGGER_EVENTS
};

/* The actions of other events than a method's call are all AT_ENTER. JspikeTriggers.java knows the numbers.
 */
enum trigger_phase { AT_ENTER, AT_RETURN, AT_EXCEPTION, TRIGGER_PHASES };

enum message_output { TO_LOG, TO_STDOUT, TO_STDERR, TO_EVENTS };

struct trigger_action {
    enum trigger_phase phase;
    const struct command *command; /* NULL for a message */
    /* The message, or the command's parameters in JSON: json-c's objects cannot be shared among threads. */
    char *text;
    enum message_output output;
};

struct trigger {
    /* These do not change once it is set. */
    int id;
    enum trigger_event event;
    char *heading;        /* the event's line */
    struct buffer text;   /* all of its lines */
    int64_t most_firings; /* negative for no limit */
    int64_t cooldown;
    int64_t period;    /* between a timer's firings, or over which CPU use is averaged */
    int64_t threshold; /* percent, or a pause's length */
    struct method_pattern method;
    ARRAY(struct trigger_action) actions;

    atomic_int holders;
    struct hook_rule rule;
    struct hook_set hooks;
    atomic_int hooked_methods;

    /* The watching thread's. */
    struct {
        int64_t since;
        int64_t level; /* at that time: the process's CPU time, or the number of deadlocks */
        bool spent;    /* it fired, and the reading has been high ever since */
    } watch;

    /* Under the list's lock. */
    int64_t firings;
    int64_t last_firing;
    bool last_failed;
    char outcome[TRIGGER_OUTCOME_BYTES];
};

struct trigger_set {
    struct trigger *items[MAX_TRIGGERS];
    size_t count;
};

/* Fills an empty set, or names the faulty line and leaves it empty. */
bool trigger_set_parse(struct trigger_set *set, const char *text, struct error *error);
/* Lets go of each. A trigger is freed by its last holder. */
void trigger_set_release(struct trigger_set *set);
void trigger_release(struct trigger *trigger);

bool trigger_acts_at(const struct trigger *trigger, enum trigger_phase phase);
bool action_saves_file(const struct trigger_action *action);
bool action_saves_heap(const struct trigger_action *action);
