/* Probes of the user's own: every call of the methods that a pattern names is an event. */
#pragma once

#include "collect/probes.h"

enum { NO_ARGUMENT = -1, LAST_SUBJECT_ARGUMENT = 15 };

/* Adds a probe that is off, or finds the one that was added in the same words. Its subject is the method, or
 * the value of its `argument`. On failure nothing has changed. */
bool user_probe_add(const char *name, const char *patterns, int argument, enum probe *probe,
                    struct error *error);
/* Any thread. The name of a hooked method, by the number in its site. */
const char *user_probe_method(enum probe probe, size_t number);
