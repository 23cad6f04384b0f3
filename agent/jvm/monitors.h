/* What HotSpot's structures say of a contended monitor, read without a safepoint. The monitor may be freed,
 * and its object moved, at any moment: then the answer is none, or for that one look a wrong one. */
#pragma once

#include "jvm/java_thread.h"

void monitors_init(void);
/* The monitor in whose Object.wait the thread is, or 0. */
uintptr_t monitor_waited_on(const struct java_thread *thread);
/* The class of the monitor's object, or for a class's own monitor, "pkg.Name.class". */
bool monitor_class_name(uintptr_t monitor, char name[NAME_BYTES]);
/* Whether the monitor's object is among those that the thread locked before they were contended. */
bool monitor_on_lock_stack(const struct java_thread *thread, uintptr_t monitor);
