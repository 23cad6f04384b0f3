#include "base/nearest.h"

#include "base/array.h"

#include <ctype.h>
#include <string.h>

enum { COMPARED = 64 };

/* The fewest insertions, deletions and changes between two texts, whatever their case. */
static size_t distance(const char *a, const char *b)
{
    size_t length = strnlen(b, COMPARED);
    size_t row[COMPARED + 1];
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (size_t i = 0; a[i] && i < COMPARED; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t changed = diagonal + (tolower((unsigned char)a[i]) != tolower((unsigned char)b[j - 1]));
            diagonal = row[j];
            row[j] = MIN(changed, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

void nearest_offer(struct nearest *nearest, const char *name)
{
    size_t apart = distance(nearest->typed, name);
    if (!nearest->name || apart < nearest->distance)
        *nearest = (struct nearest){ nearest->typed, name, apart };
}
