/* A bounded list of weakly held objects. When it is full, some are let go and the others take on their
 * weight, so that every sum over the list keeps its expected value. */
#pragma once

#include "base/array.h"
#include "jvm/jvm.h"

#include <stdatomic.h>

struct watched {
    jweak reference;
    int64_t born;
    int64_t weight; /* the bytes that it stands for */
    float count;    /* and the objects */
    uint32_t site;
    uint32_t collections; /* that had begun when it was born */
};

struct watch_list {
    ARRAY(struct watched) objects;
    size_t limit;
    _Atomic int64_t least_weight; /* a lighter object is kept only by chance; 0 while all are kept */
    uint64_t random;
};

/* Any thread. Returns whether to keep the object, whose weight may then have grown. */
bool watch_list_admits(const struct watch_list *list, struct watched *object, uint64_t random);
/* Takes over the reference. */
void watch_list_add(struct watch_list *list, JNIEnv *jni, struct watched object);
/* Lets go of a quarter of the objects at least. */
void watch_list_thin(struct watch_list *list, JNIEnv *jni);
/* Admits more again, if there is room to spare. */
void watch_list_relax(struct watch_list *list);
void watch_list_release(struct watch_list *list, JNIEnv *jni);
