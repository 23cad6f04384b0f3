/* Growable arrays of any type, and small helpers for fixed ones. A zeroed array is empty. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>
#include <sys/param.h> /* MIN and MAX */

#define COUNT_OF(fixed) (sizeof(fixed) / sizeof((fixed)[0]))

#define ARRAY(type)      \
    struct {             \
        type *items;     \
        size_t count;    \
        size_t capacity; \
    }

/* Returns the block to use from now on. It is the old one, with *capacity unchanged, if memory ran out. */
void *array_grow(void *items, size_t *capacity, size_t needed, size_t item_size);

/* Both yield false, and leave the array as it was, when memory runs out. */
#define array_reserve(array, needed)                                                                     \
    ((needed) <= (array)->capacity ||                                                                    \
     ((array)->items =                                                                                   \
          array_grow((array)->items, &(array)->capacity, (needed), sizeof(__typeof__(*(array)->items))), \
      (needed) <= (array)->capacity))
#define array_push(array, ...) \
    (array_reserve(array, (array)->count + 1) && ((array)->items[(array)->count++] = (__VA_ARGS__), true))

#define array_bytes(array) ((array)->capacity * sizeof(__typeof__(*(array)->items)))
#define array_release(array) \
    (free((array)->items), (array)->items = NULL, (array)->count = 0, (array)->capacity = 0)
