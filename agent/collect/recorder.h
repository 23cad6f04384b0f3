/* The recorder thread: drains the rings into the history, and keeps that within its budget. */
#pragma once

#include "recording/feed.h"

/* Any thread. NULL when memory runs out. */
struct feed *recorder_open_feed(uint64_t from_segment);
