/* The dialogs that command the JVM: recording modes and single acts. */
#include "ui/screen.h"

#include <string.h>

#define STOP_CPU "stopCpuProfiling"
#define ALLOCATIONS "startAllocationRecording", "allocationRecording", "stopAllocationRecording"

/* A mode has a flag in the status and a command to stop it. An act has neither. Both may ask first. */
static const struct choice {
    const char *label;
    const char *note;
    const char *command;
    const char *flag;
    const char *stop;
    const char *question;
    struct call call;
    bool leased; /* a costly mode, which ends with the screen's connection */
    const char *allocation_mode;
} choices[] = {
    { "Stack telemetry", "the always-on history of stacks", "startStackTelemetry", "stackTelemetry",
      "stopStackTelemetry" },
    { "Sampling", "a profile whose totals are kept", "startSampling", "sampling", STOP_CPU },
    { "Async sampling, CPU", "the same, of running threads", "startAsyncSamplingCpu", "asyncSamplingCpu",
      STOP_CPU },
    { "Async sampling, periodic", "the same, of all threads", "startAsyncSamplingPeriodic",
      "asyncSamplingPeriodic", STOP_CPU },
    { "Tracing", "calls timed, until you quit", "startTracing", "tracing", STOP_CPU, .leased = true },
    { "Call counting", "calls counted, until you quit", "startCallCounting", "callCounting", STOP_CPU,
      .leased = true },
    { "Exceptions", "counts them by class and stack", "startExceptionProfiling", "exceptionProfiling",
      "stopExceptionProfiling" },
    { "Allocations, sampled", "cheap; finds leaks", ALLOCATIONS, .allocation_mode = "heapSampling" },
    { "Allocations, exact", "slow, until you quit", ALLOCATIONS, .leased = true,
      .allocation_mode = "exactStacks" },
    { "Allocations, counted", "slow, no stacks, until you quit", ALLOCATIONS, .leased = true,
      .allocation_mode = "counting" },
    { "Monitors", "locks' waiters and holders", "startMonitorProfiling", "monitorProfiling",
      "stopMonitorProfiling" },
    { "Advance the generation", "sets later objects apart", "advanceGeneration",
      .call = { "Advancing the generation", "A new generation has begun." } },
    { "Collect garbage", "pauses the application", "forceGc",
      .question = "A full collection pauses the application, for seconds if the heap is large.",
      .call = { "Collecting garbage", "Garbage was collected." } },
    { "Snapshot beside the JVM", "s saves one here instead", "capturePerformanceSnapshot",
      .call = { "Writing a snapshot", "The agent wrote" } },
    { "Clear CPU data", "for every client", "clearCpuData",
      .question = "The stacks recorded so far will be gone for good. s saves them first.",
      .call = { "Clearing CPU data", "CPU data was cleared." } },
    { "Clear allocations", "for every client", "clearAllocationData",
      .question = "The allocations recorded so far will be gone for good. s saves them first.",
      .call = { "Clearing allocations", "The allocations were cleared." } },
    { "Clear lock waits", "for every client", "clearMonitorData",
      .question = "The waits recorded so far will be gone for good. s saves them first.",
      .call = { "Clearing lock waits", "The lock waits were cleared." } },
    { "Clear charts", "for every client", "clearCharts",
      .question = "The charts recorded so far will be gone for good. s saves them first.",
      .call = { "Clearing charts", "The charts were cleared." } },
    { "Clear exceptions", "for every client", "clearExceptions",
      .question = "The exceptions recorded so far will be gone for good. s saves them first.",
      .call = { "Clearing exceptions", "The exceptions were cleared." } },
    { "Clear event tables", "for every client", "clearEventTables",
      .question = "The events recorded so far will be gone for good. s saves them first.",
      .call = { "Clearing event tables", "The event tables were cleared." } },
    { "Reset all results", "the modes stay on", "reset",
      .question = "All stacks, allocations and events so far will be gone for good. s saves them first.",
      .call = { "Resetting", "All results were discarded." } },
    { "Suspend all threads",
      "for 30 s, or until you quit",
      "suspendThreads",
      "suspended",
      "resumeThreads",
      "The application will do nothing for 30 s, unless you resume it here or quit.",
      { "Suspending" },
      .leased = true },
    { "Detach the agent", "the application carries on", "detach",
      .question = "The agent will stop recording, discard its history and close its port, for every client.",
      .call = { "Detaching", "The agent has detached." } },
    { "Terminate the JVM", "runs its shutdown hooks", "terminate",
      .question = "The application will exit, with status 255.",
      .call = { "Terminating", "The JVM is exiting." } },
};

enum { CANCEL, CONFIRM };

static const struct hint choice_hints[] = { { ACTION_UP, "move" }, { ACTION_ENTER, "choose" }, { 0 } };

static void fill_question(struct screen *screen, struct dialog *dialog)
{
    const struct choice *choice = &choices[screen->dialog_subject];
    dialog_begin(dialog, screen->body, 52);
    dialog_title(dialog, choice->label);
    dialog_say(dialog, STYLE_TEXT, choice->question);
    dialog_offer(dialog, CANCEL, "Cancel", "", STYLE_TEXT, "");
    dialog_offer(dialog, CONFIRM, choice->label, "", STYLE_TEXT, "");
}

static void answer_question(struct screen *screen, size_t id)
{
    const struct choice *choice = &choices[screen->dialog_subject];
    screen_open(screen, NULL, 0);
    if (id == CONFIRM)
        screen_call(screen, choice->command, choice->leased ? link_leased(screen->link, NULL) : NULL,
                    choice->call);
}

static const struct dialog_type question_dialog = { fill_question, answer_question, choice_hints };

static bool is_on(const struct screen *screen, const struct choice *choice)
{
    json_object *status = recording_document(screen->recording, "status");
    const char *mode = json_get_text(json_get(status, "allocationRecordingSettings"), "mode");
    /* The two differ only in name. */
    mode = strcmp(mode, "sampledStacks") == 0 ? "exactStacks" : mode;
    return choice->flag && json_get_bool(status, choice->flag) &&
           (!choice->allocation_mode || strcmp(choice->allocation_mode, mode) == 0);
}

static json_object *start_parameters(struct screen *screen, const struct choice *choice)
{
    json_object *parameters = json_object_new_object();
    if (choice->allocation_mode)
        json_put_text(parameters, "mode", choice->allocation_mode);
    return choice->leased ? link_leased(screen->link, parameters) : parameters;
}

static void fill_choices(struct screen *screen, struct dialog *dialog)
{
    dialog_begin(dialog, screen->body, 66);
    dialog_title(dialog, "Record");
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        bool on = is_on(screen, &choices[i]);
        dialog_offer(dialog, i, choices[i].label,
                     !choices[i].flag ? ""
                     : on             ? "● on"
                                      : "○ off",
                     on ? STYLE_GOOD | STYLE_BOLD : STYLE_DIM, choices[i].note);
    }
}

static void choose(struct screen *screen, size_t id)
{
    const struct choice *choice = &choices[id];
    bool on = is_on(screen, choice);
    if (choice->flag && (on || !choice->question)) {
        screen_call(screen, on ? choice->stop : choice->command, on ? NULL : start_parameters(screen, choice),
                    (struct call){ on ? "Stopping" : "Starting" });
    } else if (choice->question) {
        screen_open(screen, &question_dialog, id);
    } else {
        screen_open(screen, NULL, 0);
        screen_call(screen, choice->command, NULL, choice->call);
    }
}

const struct dialog_type record_dialog = { fill_choices, choose, choice_hints };
