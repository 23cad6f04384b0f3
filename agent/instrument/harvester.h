/* The thread that moves what hooks have counted into the history, each second and whenever the recorder is
 * flushed. It lives only while it has
 * crops. */
#pragma once

#include "jvm/jvm.h"

/* Returns how many samples it wrote. Many make the next round wait longer. Never runs twice at once. */
typedef size_t harvester_crop(JNIEnv *jni);

bool harvester_add(harvester_crop *crop, struct error *error);
/* Gathers it one last time. */
void harvester_remove(JNIEnv *jni, harvester_crop *crop);
