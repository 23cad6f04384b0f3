/* The class histogram. It pauses the JVM, so it is taken only on request. */
#pragma once

#include "control/commands.h"

extern const struct parameter histogram_parameters[], histogram_reply[];

enum http_status capture_class_histogram(struct call *call);
