/* Applies a stream's or a snapshot's bytes to a recording. The two have one format. */
#pragma once

#include "recording/recording.h"

/* One per connection or file: `(struct decoder){ .recording = recording }`. A resumed stream gets a new
 * decoder and the same recording. */
struct decoder {
    struct recording *recording;
    struct buffer pending; /* the start of a record that has not all arrived */
    bool header_seen;
    bool caught_up; /* this stream has delivered everything up to the moment at which it was opened */
};

/* Takes any number of bytes. After a failure the recording keeps what came before, and is safe to use. */
bool decoder_feed(struct decoder *decoder, const void *bytes, size_t length, struct error *error);
/* At the end of a file: salvages what it can of a last record that was cut. Fails if there was no header. */
bool decoder_finish(struct decoder *decoder, struct error *error);
void decoder_release(struct decoder *decoder);
