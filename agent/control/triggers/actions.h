/* Runs what a trigger asks for. On a Java thread, which may be the application's. */
#pragma once

#include "control/triggers/message.h"
#include "control/triggers/trigger.h"

/* Runs the actions of one phase in order, past any that fails, and records the outcome. `call` may be NULL.
 */
void actions_run(JNIEnv *jni, struct trigger *trigger, enum trigger_phase phase,
                 const struct watched_call *call);
/* Fires each trigger of this event that is ready. */
void actions_fire_all(JNIEnv *jni, enum trigger_event event);
/* Whether the calling thread is running actions. What it does then must fire no trigger. */
bool actions_under_way(void);
