#include "client/quiet_thread.h"

#include <signal.h>
#include <string.h>

bool start_quiet_thread(pthread_t *thread, void *(*run)(void *), void *argument, struct error *error)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    int status = pthread_create(thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return status == 0 ||
           fail(error, "cannot start a thread: %s; raise the limit on processes", strerror(status));
}
