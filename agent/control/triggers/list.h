/* The triggers that are set, and their firings. Any thread. No call here waits for the JVM or a disk. */
#pragma once

#include "control/triggers/trigger.h"

/* Numbers the triggers of a set that is about to join the list. One thread at a time may do this and
 * trigger_list_adopt. */
void trigger_list_number(struct trigger_set *set);
/* Takes over the triggers, in place of the present ones unless `append`. */
void trigger_list_adopt(struct trigger_set *set, bool append);
/* Fills an empty set, to be released by the caller. */
void trigger_list_hold(struct trigger_set *set);
/* NULL if it is no longer set. The caller releases it. */
struct trigger *trigger_list_find(int id);

/* Whether its limits let it fire now. Takes no lock. */
bool trigger_is_ready(int id);
/* Whether it will never fire again. */
bool trigger_is_exhausted(const struct trigger *trigger);
/* Counts a firing, if the trigger is ready for one. */
bool trigger_claim(struct trigger *trigger);
/* Records what came of the actions that began at `start`. */
void trigger_report(struct trigger *trigger, int64_t start, const char *outcome, bool failed);

/* Adds the fields of getTriggers' answer. */
void trigger_list_describe(json_object *reply);
/* Says that the description is out of date. */
void trigger_list_touch(void);
/* Updates the "triggers" document, if anything has changed. */
void trigger_list_publish(void);
