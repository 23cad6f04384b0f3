#include "server/wake.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct lws_context *current;

void wake_set_context(struct lws_context *context)
{
    pthread_mutex_lock(&lock);
    current = context;
    pthread_mutex_unlock(&lock);
}

void wake_loop(void)
{
    pthread_mutex_lock(&lock);
    if (current)
        lws_cancel_service(current);
    pthread_mutex_unlock(&lock);
}
