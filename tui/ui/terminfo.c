#include "ui/terminfo.h"

#include "base/array.h"

#include <string.h>

/* What every terminal emulator in use understands. The indexes are those of term(5)'s compiled format. */
static const struct {
    int index;
    const char *value;
} capabilities[] = {
    { 2, "\r" },                   /* cr */
    { 5, "\033[H\033[2J" },        /* clear */
    { 6, "\033[K" },               /* el */
    { 7, "\033[J" },               /* ed */
    { 10, "\033[%i%p1%d;%p2%dH" }, /* cup */
    { 13, "\033[?25l" },           /* civis */
    { 16, "\033[?25h" },           /* cnorm */
    { 27, "\033[1m" },             /* bold */
    { 28, "\033[?1049h" },         /* smcup */
    { 30, "\033[2m" },             /* dim */
    { 34, "\033[7m" },             /* rev */
    { 36, "\033[4m" },             /* smul */
    { 39, "\033[m" },              /* sgr0 */
    { 40, "\033[?1049l" },         /* rmcup */
    { 44, "\033[24m" },            /* rmul */
    { 112, "\033[%p1%dC" },        /* cuf */
    { 151, "\033[?7h" },           /* smam */
    { 152, "\033[?7l" },           /* rmam */
    { 297, "\033[39;49m" },        /* op */
    { 359, "\033[38;5;%p1%dm" },   /* setaf */
    { 360, "\033[48;5;%p1%dm" },   /* setab */
};
static const char names[] = TERMINFO_BUILT_IN;
static const char flags[] = { 0, 1, 0, 0, 1, 0 }; /* am and xenl */
/* cols, lines, colors and pairs */
static const int numbers[] = { 80, -1, 24, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, 256, 32767 };

_Static_assert((sizeof names + sizeof flags) % 2 == 0, "the numbers must begin at an even offset");

static void put_bytes(struct buffer *out, const char *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++)
        buffer_printf(out, "%02x", (unsigned char)bytes[i]);
}

static void put_short(struct buffer *out, int value)
{
    buffer_printf(out, "%02x%02x", (unsigned)value & 0xff, (unsigned)value >> 8 & 0xff);
}

void terminfo_built_in(struct buffer *out)
{
    int slots = capabilities[COUNT_OF(capabilities) - 1].index + 1;
    int text_bytes = 0;
    for (size_t i = 0; i < COUNT_OF(capabilities); i++)
        text_bytes += strlen(capabilities[i].value) + 1;

    buffer_printf(out, "hex:");
    const int header[] = { 0432, sizeof names, sizeof flags, COUNT_OF(numbers), slots, text_bytes };
    for (size_t i = 0; i < COUNT_OF(header); i++)
        put_short(out, header[i]);
    put_bytes(out, names, sizeof names);
    put_bytes(out, flags, sizeof flags);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        put_short(out, numbers[i]);
    for (int slot = 0, next = 0, offset = 0; slot < slots; slot++) {
        bool present = capabilities[next].index == slot;
        put_short(out, present ? offset : -1);
        if (present)
            offset += strlen(capabilities[next++].value) + 1;
    }
    for (size_t i = 0; i < COUNT_OF(capabilities); i++)
        put_bytes(out, capabilities[i].value, strlen(capabilities[i].value) + 1);
}
