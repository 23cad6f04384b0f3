#include "collect/notes.h"

#include <pthread.h>
#include <string.h>

enum { MOST_NOTES = 32 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char *notes[MOST_NOTES];

void notes_add(const char *sentence)
{
    pthread_mutex_lock(&lock);
    size_t at = 0;
    while (at < MOST_NOTES && notes[at] && strcmp(notes[at], sentence) != 0)
        at++;
    if (at < MOST_NOTES && !notes[at])
        notes[at] = strdup(sentence);
    pthread_mutex_unlock(&lock);
}

json_object *notes_list(void)
{
    json_object *list = json_object_new_array();
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < MOST_NOTES && notes[i]; i++)
        json_append(list, json_object_new_string(notes[i]));
    pthread_mutex_unlock(&lock);
    return list;
}
