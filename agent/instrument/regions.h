/* Code regions: a stopwatch on one method or range of lines. Their figures are the "regions" document, and
 * their time is the sample kind of that name. */
#pragma once

#include "control/commands.h"

enum http_status start_code_region(struct call *call);
enum http_status stop_code_region(struct call *call);
enum http_status get_code_regions(struct call *call);
/* Stops all, and drops their figures. */
void regions_shut_down(JNIEnv *jni);
