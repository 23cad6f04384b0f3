#include "ui/input.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SEQUENCE_LIMIT = 64 };
enum { MOUSE_BUTTON = 3, MOUSE_MOVED = 32, MOUSE_WHEEL = 64 };

static struct input mouse(int code, int column, int line, bool released)
{
    struct input input = { .x = column - 1, .y = line - 1 };
    int button = code & MOUSE_BUTTON;
    if (code & MOUSE_WHEEL)
        input.key = button == 0 ? INPUT_WHEEL_UP : button == 1 ? INPUT_WHEEL_DOWN : INPUT_NOTHING;
    else if (released || button == MOUSE_BUTTON)
        input.key = INPUT_RELEASE;
    else if (button == 0)
        input.key = code & MOUSE_MOVED ? INPUT_DRAG : INPUT_PRESS;
    return input;
}

static int named_key(const char *parameters, char last)
{
    static const int numbered[] = {
        [1] = INPUT_HOME, [4] = INPUT_END, [5] = INPUT_PAGE_UP, [6] = INPUT_PAGE_DOWN,
        [7] = INPUT_HOME, [8] = INPUT_END, [11] = INPUT_F1
    };
    bool modified = strchr(parameters, ';');
    unsigned long number = strtoul(parameters, NULL, 10);
    switch (last) {
    case 'A':
        return INPUT_UP;
    case 'B':
        return INPUT_DOWN;
    case 'C':
        return modified ? INPUT_FAR_RIGHT : INPUT_RIGHT;
    case 'D':
        return modified ? INPUT_FAR_LEFT : INPUT_LEFT;
    case 'H':
        return INPUT_HOME;
    case 'F':
        return INPUT_END;
    case 'M':
        return INPUT_ENTER; /* on the keypad */
    case 'P':
        return INPUT_F1;
    case 'Z':
        return INPUT_BACK_TAB;
    case '~':
        return number < sizeof numbered / sizeof *numbered ? numbered[number] : INPUT_NOTHING;
    default:
        return INPUT_NOTHING;
    }
}

static size_t decode_sequence(const char *text, size_t length, struct input *input)
{
    if (strncmp(text, "\033[M", 3) == 0) { /* the old mouse report: three bytes, each raised by 32 */
        if (length < 6)
            return 0;
        *input = mouse((uint8_t)text[3] - 32, (uint8_t)text[4] - 32, (uint8_t)text[5] - 32, false);
        return 6;
    }
    if (strncmp(text, "\033[[", 3) == 0) { /* the Linux console's function keys */
        input->key = text[3] == 'A' ? INPUT_F1 : INPUT_NOTHING;
        return length < 4 ? 0 : 4;
    }
    size_t last = 2 + strspn(text + 2, "0123456789;:<=>?");
    if (last == length)
        return 0;
    int code, column, line;
    if (sscanf(text + 2, "<%4d;%4d;%4d", &code, &column, &line) == 3)
        *input = mouse(code, column, line, text[last] == 'm');
    else
        input->key = named_key(text + 2, text[last]);
    return last + 1;
}

static size_t decode_colour_report(const char *text, size_t length, struct input *input)
{
    size_t end = 2 + strcspn(text + 2, "\a\033");
    size_t used = end + (text[end] == '\033' ? 2 : 1);
    unsigned red, green, blue;
    if (used > length)
        return 0;
    /* The first digit of each part is enough to tell light from dark. */
    if (sscanf(text, "\033]11;rgb:%1x%*x/%1x%*x/%1x", &red, &green, &blue) == 3)
        input->key = red * 3 + green * 6 + blue > 80 ? INPUT_LIGHT_BACKGROUND : INPUT_DARK_BACKGROUND;
    return used;
}

size_t input_decode(const uint8_t *bytes, size_t length, bool final, struct input *input)
{
    *input = (struct input){ 0 };
    if (!length)
        return 0;
    if (bytes[0] != INPUT_ESCAPE) {
        input->key = bytes[0] == '\n' ? INPUT_ENTER : bytes[0] == '\b' ? INPUT_BACKSPACE : bytes[0];
        return 1;
    }
    if (length == 1 ? final : bytes[1] != '[' && bytes[1] != 'O' && bytes[1] != ']') {
        input->key = INPUT_ESCAPE;
        return 1;
    }
    if (length == 1)
        return 0;

    char text[SEQUENCE_LIMIT + 1] = "";
    length = length < SEQUENCE_LIMIT ? length : SEQUENCE_LIMIT;
    memcpy(text, bytes, length);
    size_t used =
        text[1] == ']' ? decode_colour_report(text, length, input) : decode_sequence(text, length, input);
    if (used)
        return used;
    input->key = INPUT_NOTHING;
    return final || length == SEQUENCE_LIMIT ? length : 0;
}

void input_edit(char *text, size_t size, int key)
{
    size_t length = strlen(text);
    if (key == INPUT_ESCAPE || key == INPUT_CONTROL('U') || key == INPUT_CONTROL('C')) {
        length = 0;
    } else if (key == INPUT_BACKSPACE) {
        while (length && (text[--length] & 0xc0) == 0x80)
            continue;
    } else if (key >= ' ' && key < INPUT_UP && length + 1 < size) {
        text[length++] = (char)key;
    }
    text[length] = 0;
}
