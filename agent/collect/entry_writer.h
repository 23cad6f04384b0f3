/* Writes entries into the open segment, on one of the agent's threads that has locked the history. */
#pragma once

#include "collect/inbox.h"

/* Keeps virtual threads' ids, which are the JVM's, apart from those that we give. */
#define VIRTUAL_THREAD_IDS ((uint64_t)1 << 48)

/* Each time that the history is locked anew. */
void entry_writer_begin(struct writer *open, JNIEnv *jni);
void entry_write(const struct entry *entry, const struct entry_parts *parts);
/* For an ENTRY_SAMPLE. Returns its stack, as the open segment numbers it. */
uint32_t entry_write_sample(const struct entry *entry, const struct entry_parts *parts);
/* The end of a thread whose entries were all written. */
void entry_write_farewell(struct tracked_thread *thread);
void entry_write_lost(int64_t cpu_time);
