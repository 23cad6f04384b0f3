/* Writes the inbox's entries into the open segment. Recorder thread only, with the history locked. */
#pragma once

#include "collect/inbox.h"

/* Each time that the history is locked anew. */
void entry_writer_begin(struct writer *open, JNIEnv *jni);
void entry_write(const struct entry *entry, const struct entry_parts *parts);
/* The end of a thread whose entries were all written. */
void entry_write_farewell(struct tracked_thread *thread);
void entry_write_lost(int64_t cpu_time);
