/* TARGET on the command line: a pid, part of a main class or jar name, HOST:PORT, or a file. */
#pragma once

#include "base/error.h"
#include "client/discovery.h"

struct endpoint;
struct recording;

enum target_kind { TARGET_LOCAL, TARGET_ADDRESS, TARGET_FILE };

struct target {
    enum target_kind kind;
    const char *text; /* as typed; for TARGET_FILE, the path */
    struct jvm jvm;   /* TARGET_LOCAL only */
};

/* Touches no JVM. Fails if nothing matches, or if several JVMs do, which the message then lists. */
bool target_resolve(const char *text, struct target *target, struct error *error);

/* Finds the target's agent, with the connection flags applied. Fails for a file, and if there is no agent. */
bool target_endpoint(const struct target *target, struct endpoint *endpoint, struct error *error);

/* The same, but first loads the agent into a local JVM that has none. `agent_options` may be NULL. */
bool target_attach(const struct target *target, const char *agent_options, struct endpoint *endpoint,
                   struct error *error);

/*
 * All that a file or a running agent holds now. Never attaches. A file that was cut short opens with a note
 * on stderr. The caller frees the recording.
 */
struct recording *target_load(const char *text, struct error *error);
