#include "collect/readings.h"

#include "base/clock.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static ARRAY(struct reading) readings;

void readings_note(const struct channel *series, struct point point)
{
    pthread_mutex_lock(&lock);
    size_t at = 0;
    while (at < readings.count && strncmp(readings.items[at].series, series->name, READING_NAME_BYTES - 1))
        at++;
    if (at == readings.count && array_push(&readings, (struct reading){ .unit = series->unit }))
        snprintf(readings.items[at].series, READING_NAME_BYTES, "%s", series->name);
    if (at < readings.count) {
        readings.items[at].latest = point;
        readings.items[at].total += (double)point.value * (double)point.span / SECOND;
    }
    pthread_mutex_unlock(&lock);
}

void readings_each(void (*visit)(void *context, const struct reading *reading), void *context)
{
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < readings.count; i++)
        visit(context, &readings.items[i]);
    pthread_mutex_unlock(&lock);
}
