/* Sentences on what is switched off or degraded, and why. They reach the user through the status. Any thread.
 */
#pragma once

#include "base/json.h"

void notes_add(const char *sentence);
json_object *notes_list(void);
