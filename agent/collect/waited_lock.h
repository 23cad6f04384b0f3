/* The lock that a thread waits for: a monitor, or one of java.util.concurrent's. Conditions, queues, latches
 * and semaphores are no locks, so a pool's idle threads wait for none. With the threads pinned. */
#pragma once

#include "collect/threads.h"
#include "jvm/asgct_walker.h"

struct waited_lock {
    uintptr_t monitor; /* or 0, and then it is the next */
    jobject blocker;
    uint64_t identity; /* for as long as somebody waits */
    bool has_readers;  /* it can be held without an owner */
};

bool waited_locks_init(JNIEnv *jni, struct error *error);

/* If it returns true, waited_lock_release must follow. */
bool waited_lock_find(JNIEnv *jni, const struct tracked_thread *thread, jthread object,
                      struct waited_lock *lock);
bool waited_lock_still(JNIEnv *jni, const struct tracked_thread *thread, jthread object,
                       const struct waited_lock *lock);
void waited_lock_release(JNIEnv *jni, struct waited_lock *lock);

/* NULL if it is free, or its holder is a virtual thread. */
struct tracked_thread *waited_lock_holder(JNIEnv *jni, const struct waited_lock *lock);
/* The lock's class. One such as Object or ReentrantLock says little, so the class that takes it follows, from
 * the waiter's frames: "java.lang.Object in shop.Ledger". */
void waited_lock_name(JNIEnv *jni, const struct waited_lock *lock, const struct raw_frame *frames,
                      size_t depth, char name[NAME_BYTES]);
