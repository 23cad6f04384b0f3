#include "analysis/threads.h"

#include <string.h>

struct cell_times {
    float in_state[THREAD_STATES];
};

static void add_span(struct cell_times *row, struct grid grid, struct range held, enum thread_state state)
{
    for (size_t column = (held.from - grid.start) / grid.step; held.from < held.to; column++) {
        int64_t until = MIN(held.to, grid_column(grid, column).to);
        row[column].in_state[state] += (float)(until - held.from);
        held.from = until;
    }
}

static void add_spans(const struct recording *recording, const uint32_t *row_numbers, struct grid grid,
                      struct cell_times *times)
{
    struct range shown = grid_range(grid);
    for (size_t s = 0; s < recording->segments.count; s++) {
        const struct segment *segment = recording->segments.items[s];
        for (size_t i = 0; segment->end > shown.from && i < segment->spans.count; i++) {
            const struct span *span = &segment->spans.items[i];
            if (span->start >= shown.to)
                break;
            if (row_numbers[span->thread])
                add_span(times + (row_numbers[span->thread] - 1) * grid.columns, grid,
                         range_overlap(shown, (struct range){ span->start, span_end(segment, span) }),
                         span->state);
        }
    }
}

void threads_timeline(const struct recording *recording, const uint32_t *threads, size_t count,
                      struct grid grid, uint8_t *cells)
{
    size_t cell_count = count * grid.columns;
    if (!cell_count)
        return;
    memset(cells, STATE_GONE, cell_count);
    uint32_t *row_numbers = calloc(recording->threads.count, sizeof *row_numbers);
    struct cell_times *times = calloc(cell_count, sizeof *times);
    if (row_numbers && times && grid.step > 0) {
        for (size_t row = 0; row < count; row++)
            row_numbers[threads[row]] = row + 1;
        add_spans(recording, row_numbers, grid, times);
        for (size_t i = 0; i < cell_count; i++)
            for (int state = STATE_RUNNING; state < THREAD_STATES; state++)
                if (times[i].in_state[state] > times[i].in_state[cells[i]])
                    cells[i] = state;
    }
    free(row_numbers);
    free(times);
}
