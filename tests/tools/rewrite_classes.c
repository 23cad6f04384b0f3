/* Gives idle hooks to class files that come on standard input, each after its length in four bytes, and
 * writes them out in the same way. Then prints how many methods were rewritten and skipped, on standard
 * error. */
#include "support/idle_hooks.h"

#include <stdio.h>

int main(void)
{
    struct rewrite_tally tally = { 0 };
    struct buffer in = { 0 };
    struct buffer out = { 0 };
    for (uint32_t length; fread(&length, sizeof length, 1, stdin) == 1;) {
        struct error error;
        uint8_t *bytes = buffer_reserve(&in, length);
        size_t skipped = tally.skipped;
        buffer_clear(&out);
        if (!bytes || fread(bytes, 1, length, stdin) != length ||
            !rewrite_with_idle_hooks(bytes, length, &out, &tally, &error))
            return 1;
        if (tally.skipped > skipped)
            fprintf(stderr, "%s\n", tally.last_reason.text);
        length = out.length ? (uint32_t)out.length : length;
        fwrite(&length, sizeof length, 1, stdout);
        fwrite(out.length ? out.data : bytes, 1, length, stdout);
    }
    fprintf(stderr, "%zu %zu\n", tally.rewritten, tally.skipped);
    return 0;
}
