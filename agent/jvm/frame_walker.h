/* Our own walker over HotSpot's x86-64 frames. It reads only stacks and the code cache. */
#pragma once

#include "jvm/walker.h"

extern const struct walker frame_walker;

/* After layout_read and guard_install. */
void frame_walker_init(void);
