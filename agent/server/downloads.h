/*
 * The files that clients may fetch: those that this agent wrote. A request only picks one of them by its
 * name, so it can reach neither another path nor the dump of another JVM that shares the folder.
 */
#pragma once

#include "base/error.h"

#include <sys/types.h>

/* Any thread, once the file is whole. */
void downloads_offer(const char *path);
/* Returns a descriptor for reading, or -1. */
int downloads_open(const char *name, off_t *size, struct error *error);
