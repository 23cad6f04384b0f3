#include "collect/leak_test.h"

#define SHORTEST_LEAK (3 * SECOND)

enum {
    LEAST_SAMPLES = 5,
    LEAST_BYTES = 64 << 10,
    USUAL_GAPS = 6, /* a steady stream leaves a gap of so many times the mean once in 400 */
    CHANCE = 4,     /* samples by which thirds may differ for no reason */
};

static double square_root(double value)
{
    double root = MAX(value, 1);
    for (int i = 0; i < 32; i++)
        root = (root + value / root) / 2;
    return root;
}

/* Whether the oldest survivor is old because nothing removes it, and not because its turn has yet to come. */
static bool outlives_its_kind(const struct origin *origin, int64_t oldest, int64_t span, int64_t gap)
{
    return span >= 2 * origin->longest_life ||
           oldest - origin->first_birth <= MIN(MAX(USUAL_GAPS * gap, span / 20), span);
}

bool leak_test(const struct origin *origin, const struct watched *objects, size_t count, int64_t time,
               struct growth *growth)
{
    while (count > 0 && objects[count - 1].born >= time)
        count--;
    if (count < LEAST_SAMPLES || time - objects[0].born < SHORTEST_LEAK)
        return false;
    *growth = (struct growth){ count, .since = objects[0].born };
    int64_t span = time - growth->since;
    int64_t samples[3] = { 0 }, bytes[3] = { 0 };
    for (size_t i = 0; i < count; i++) {
        int64_t third = (objects[i].born - growth->since) * 3 / span;
        samples[third]++;
        bytes[third] += objects[i].weight;
        volume_add(&growth->volume, &objects[i]);
    }
    int64_t old = samples[0] + samples[1];
    bool even = samples[1] && samples[2] && samples[1] <= 2 * samples[0] + CHANCE &&
                samples[0] <= 3 * MIN(samples[1], samples[2]) + CHANCE;
    /* The same line may make objects that live for a while and then go. They swell the last third. */
    bool swollen = samples[2] > old + CHANCE;
    int64_t steady = swollen ? old : (int64_t)count;
    int64_t steady_span = swollen ? span * 2 / 3 : span;
    int64_t gap = steady_span / steady;
    bool goes_on = time - objects[count - 1].born <= MAX(USUAL_GAPS * gap, span / 6);
    if (!even || !goes_on || steady < LEAST_SAMPLES || growth->volume.bytes < LEAST_BYTES ||
        !outlives_its_kind(origin, growth->since, span, gap))
        return false;
    /* The first one only opens the span. */
    int64_t gained = bytes[0] + bytes[1] + (swollen ? 0 : bytes[2]) - objects[0].weight;
    growth->rate = (int64_t)((double)gained * SECOND / (double)steady_span);
    growth->margin = 1.96 / square_root((double)steady);
    return true;
}
