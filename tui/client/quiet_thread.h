#pragma once

#include "base/error.h"

#include <pthread.h>

/* Starts a thread that takes no signal, so that a resize or Ctrl-C always interrupts the owner's poll. */
bool start_quiet_thread(pthread_t *thread, void *(*run)(void *), void *argument, struct error *error);
