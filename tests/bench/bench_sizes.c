/* Draws every tab at every size from 1x1 to 300x100, which takes too long for a unit test. A tab's views take
 * turns from one width to the next. Prints the numbers of frames and of broken ones. */
#include "support/stage.h"
#include "support/synthetic.h"

#include <stdio.h>

enum { MOST_WIDTH = 300, MOST_HEIGHT = 100 };

static struct stage stage;
static size_t frames, broken;

static void sweep_heights(void)
{
    for (stage.height = 1; stage.height <= MOST_HEIGHT; stage.height++, frames++) {
        stage_settle(&stage);
        int row = stage_broken_row(&stage);
        if (row >= 0 && !broken++)
            fprintf(stderr, "row %d is broken at %dx%d:\n%s", row, stage.width, stage.height,
                    stage_text(&stage));
    }
}

int main(void)
{
    struct recording *shop = synthetic_shop();
    stage_open(&stage, shop, 80, 24);
    stage_type(&stage, ",");
    for (int tab = 0; tab < TABS; tab++) {
        stage_type(&stage, (char[]){ (char)('1' + tab), 0 });
        for (stage.width = 1; stage.width <= MOST_WIDTH; stage.width++) {
            stage_type(&stage, "\t");
            sweep_heights();
        }
    }
    printf("%zu %zu\n", frames, broken);
    stage_close(&stage);
    recording_free(shop);
    return 0;
}
