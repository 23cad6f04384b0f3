/* Decodes a segment's slices, checking every id and time. Private to the decoder and the recording. */
#pragma once

#include "recording/format.h"
#include "recording/recording.h"

enum slices_result { SLICES_WHOLE, SLICES_CUT, SLICES_DAMAGED };

/* Applies each whole slice to the segment, and moves its end up to the last time seen. */
enum slices_result segment_decode(struct recording *recording, struct segment *segment, struct reader slices);
void segment_decoder_free(struct segment_decoder *decoder);
