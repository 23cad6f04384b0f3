/* The fallback walker: HotSpot's AsyncGetCallTrace in handlers, and JVMTI for resting threads and for names.
 */
#pragma once

#include "jvm/method_reader.h"

extern const struct walker asgct_walker;

void asgct_start(void);
/* AsyncGetCallTrace can name only methods that already have an id. This makes them for one class. */
void asgct_prepare_class(jclass class);
/* The same for the classes loaded before the agent. Slow, so not for a start-up path. */
void asgct_prepare_loaded_classes(JNIEnv *jni);
/* For a RAW_METHOD_ID frame, on a Java thread. False if its class is gone. */
bool asgct_describe(JNIEnv *jni, struct raw_frame frame, struct method_names *names, uint32_t *line);
