/* Tells which objects a garbage collector has examined. Pauses alone do not say: some free nothing, and a
 * concurrent collector works between them. So it drops objects of its own, and sees when they go. */
#pragma once

#include "jvm/jvm.h"

#include <stddef.h>

enum { DECOYS = 32 };

struct collections {
    bool concurrent;
    uint32_t examined; /* an object was examined if fewer pauses than this had begun at its birth */
    uint32_t count;    /* an age is the difference of two of these */
    int64_t time;      /* of the last collection, as noticed; 0 before the first */
    int64_t full_time; /* of the last that examined old objects too */
    int64_t full_count;
    bool full_assumed;
    struct decoy {
        jweak reference;
        uint32_t pauses;
    } decoys[DECOYS];
    size_t decoy_count;
};

void collections_init(struct collections *collections, JNIEnv *jni);
void collections_release(struct collections *collections, JNIEnv *jni);
/* Returns whether there was one since the last call. */
bool collections_notice(struct collections *collections, JNIEnv *jni);
