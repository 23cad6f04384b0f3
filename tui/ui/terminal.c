#include "ui/terminal.h"

#include "base/array.h"
#include "base/clock.h"
#include "ui/terminfo.h"

#include <curses.h>
#include <errno.h>
#include <fcntl.h>
#include <langinfo.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <termios.h>
#include <unistd.h>
#include <wchar.h>

#define MOUSE_ON "\033[?1000h\033[?1002h\033[?1006h"
#define MOUSE_OFF "\033[?1006l\033[?1002l\033[?1000l"
#define ASK_BACKGROUND "\033]11;?\033\\"
#define LEAVE_SCREEN MOUSE_OFF "\033[m\033[?25h\033[?1049l"
#define ESCAPE_DELAY (30 * MILLISECOND)
/* Once a sequence has clearly begun, only a slow link can be holding back the rest. */
#define SEQUENCE_DELAY (500 * MILLISECOND)

static const int handled_signals[] = { SIGINT,  SIGTERM, SIGHUP, SIGQUIT, SIGWINCH, SIGTSTP,
                                       SIGCONT, SIGSEGV, SIGBUS, SIGABRT, SIGFPE,   SIGILL };

struct terminal {
    SCREEN *curses;
    struct display display;
    struct canvas canvas;
    struct canvas shown; /* empty if the next frame must be sent whole */
    struct theme shown_theme;
    bool mouse_on;
    bool background_known;
    bool changed;
    uint8_t typed[1024];
    size_t typed_length;
    int64_t typed_at;
    int64_t escape_delay;
    int real_stderr; /* -1 unless it is held back */
    struct sigaction old_actions[COUNT_OF(handled_signals)];
};

/* Shared with the signal handler, which may run on any thread. */
static struct termios shell_modes;
static int wake_fd = -1;
static volatile sig_atomic_t told_to_end, told_to_stop, told_to_repaint;

static void send_text(const char *text)
{
    if (write(STDOUT_FILENO, text, strlen(text)) < 0 && errno == EIO)
        told_to_end = true;
}

static void on_signal(int number)
{
    int saved_errno = errno;
    if (number == SIGWINCH || number == SIGCONT) {
        told_to_repaint = true;
    } else if (number == SIGTSTP) {
        told_to_stop = true;
    } else if (number == SIGINT || number == SIGTERM || number == SIGHUP || number == SIGQUIT) {
        told_to_end = true;
    } else {
        send_text(LEAVE_SCREEN);
        tcsetattr(STDIN_FILENO, TCSANOW, &shell_modes);
        signal(number, SIG_DFL);
        raise(number);
    }
    eventfd_write(wake_fd, 1);
    errno = saved_errno;
}

static bool set_to(const char *variable, const char *value)
{
    const char *text = getenv(variable);
    return text && strcasecmp(text, value) == 0;
}

bool terminal_check(struct error *error)
{
    if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
        return fail(error, "the screen needs a terminal; use ssh -t, or 'jspike report' for plain text");
    if (set_to("TERM", "dumb"))
        return fail(error, "TERM=dumb cannot draw a screen; set TERM, or use 'jspike report' for plain text");
    return true;
}

static SCREEN *start_curses(void)
{
    SCREEN *curses = newterm(NULL, stdout, stdin);
    if (curses)
        return curses;
    struct buffer description = { 0 };
    terminfo_built_in(&description);
    setenv("TERMINFO", buffer_text(&description), 1);
    buffer_release(&description);
    curses = newterm(TERMINFO_BUILT_IN, stdout, stdin);
    unsetenv("TERMINFO");
    return curses;
}

static void choose_display(struct terminal *terminal)
{
    const char *no_colour = getenv("NO_COLOR"), *delay = getenv("ESCDELAY");
    struct display *display = &terminal->display;
    if (!(no_colour && *no_colour) && has_colors() && start_color() == OK && use_default_colors() == OK)
        display->theme.colours = COLORS >= 256 ? 256 : 8;
    display->theme.light = set_to("JSPIKE_THEME", "light");
    terminal->background_known = display->theme.light || set_to("JSPIKE_THEME", "dark");
    display->unicode = strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
    /* The Linux console's fonts have no braille. */
    bool blocks = set_to("JSPIKE_GLYPHS", "blocks") || set_to("TERM", "linux");
    display->glyphs = !display->unicode || set_to("JSPIKE_GLYPHS", "ascii") ? GLYPHS_ASCII
                      : blocks                                              ? GLYPHS_BLOCKS
                                                                            : GLYPHS_BRAILLE;
    display->mouse = !set_to("JSPIKE_MOUSE", "off");
    terminal->escape_delay = delay ? MAX(atoi(delay), 0) * MILLISECOND : ESCAPE_DELAY;
}

static void hold_stderr(struct terminal *terminal)
{
    int held = isatty(STDERR_FILENO) ? memfd_create("stderr", MFD_CLOEXEC) : -1;
    terminal->real_stderr = held < 0 ? -1 : fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 3);
    if (terminal->real_stderr >= 0)
        dup2(held, STDERR_FILENO);
    if (held >= 0)
        close(held);
}

static void release_stderr(struct terminal *terminal)
{
    if (terminal->real_stderr < 0)
        return;
    char text[4096];
    ssize_t length = pread(STDERR_FILENO, text, sizeof text, 0);
    dup2(terminal->real_stderr, STDERR_FILENO);
    close(terminal->real_stderr);
    fwrite(text, 1, MAX(length, 0), stderr);
}

static void set_mouse(struct terminal *terminal, bool on)
{
    if (on != terminal->mouse_on)
        send_text(on ? MOUSE_ON : MOUSE_OFF);
    terminal->mouse_on = on;
}

struct terminal *terminal_open(struct error *error)
{
    if (!terminal_check(error))
        return NULL;
    if (wake_fd < 0)
        wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    struct terminal *terminal = calloc(1, sizeof *terminal);
    if (!terminal || wake_fd < 0 || tcgetattr(STDIN_FILENO, &shell_modes) != 0) {
        error_set(error, "cannot set up the terminal: %s", strerror(errno));
        free(terminal);
        return NULL;
    }
    setlocale(LC_CTYPE, "");
    told_to_end = told_to_stop = told_to_repaint = false;
    /* Before curses starts, or it would install handlers of its own. */
    struct sigaction action = { .sa_handler = on_signal, .sa_flags = SA_RESTART };
    for (size_t i = 0; i < COUNT_OF(handled_signals); i++)
        sigaction(handled_signals[i], &action, &terminal->old_actions[i]);
    hold_stderr(terminal);
    terminal->curses = start_curses();
    if (!terminal->curses) {
        terminal_close(terminal);
        error_set(error, "cannot drive this terminal; try TERM=xterm-256color");
        return NULL;
    }
    raw();
    noecho();
    nonl();
    typeahead(-1);
    curs_set(0);
    leaveok(stdscr, true);
    choose_display(terminal);
    if (terminal->display.theme.colours == 256 && !terminal->background_known)
        send_text(ASK_BACKGROUND);
    return terminal;
}

void terminal_close(struct terminal *terminal)
{
    if (!terminal)
        return;
    if (terminal->curses) {
        set_mouse(terminal, false);
        endwin();
        delscreen(terminal->curses);
        tcflush(STDIN_FILENO, TCIFLUSH); /* late mouse reports would be typed into the shell */
    }
    release_stderr(terminal);
    for (size_t i = 0; i < COUNT_OF(handled_signals); i++)
        sigaction(handled_signals[i], &terminal->old_actions[i], NULL);
    canvas_release(&terminal->canvas);
    canvas_release(&terminal->shown);
    free(terminal);
}

struct display *terminal_display(struct terminal *terminal)
{
    return &terminal->display;
}

struct canvas *terminal_begin_frame(struct terminal *terminal)
{
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col && size.ws_row &&
        (size.ws_col != COLS || size.ws_row != LINES))
        resize_term(size.ws_row, size.ws_col);
    canvas_reset(&terminal->canvas, COLS, LINES, terminal->display.glyphs);
    return &terminal->canvas;
}

static void send_cell(const struct terminal *terminal, int x, int y, const struct cell *cell)
{
    struct look look = theme_look(terminal->display.theme, cell->style);
    attr_t attributes = (look.bold ? A_BOLD : 0) | (look.dim ? A_DIM : 0) | (look.reverse ? A_REVERSE : 0) |
                        (look.underline ? A_UNDERLINE : 0);
    bool coloured = look.foreground != OWN_COLOUR || look.background != OWN_COLOUR;
    int pair = coloured ? alloc_pair(look.foreground, look.background) : 0;
    wchar_t text[] = { cell->glyph, cell->accent, 0 };
    /* Where the C library knows another width than ours, the columns come first. */
    int width = x + 1 < terminal->canvas.width && !cell[1].glyph ? 2 : 1;
    bool fits = cell->glyph < 0x80 || wcwidth(text[0]) == width;
    text[0] = fits ? text[0] : '?';
    cchar_t packed;
    setcchar(&packed, text, attributes, MAX(pair, 0), NULL);
    for (int i = 0; i < (fits ? 1 : width); i++)
        mvadd_wch(y, x + i, &packed);
}

size_t terminal_end_frame(struct terminal *terminal)
{
    struct canvas *canvas = &terminal->canvas, *shown = &terminal->shown;
    bool whole = shown->width != canvas->width || shown->height != canvas->height ||
                 terminal->shown_theme.light != terminal->display.theme.light;
    size_t bytes = 0;
    for (int y = 0; y < canvas->height; y++) {
        const struct cell *row = canvas_row(canvas, y), *old = whole ? NULL : canvas_row(shown, y);
        if (old && memcmp(row, old, canvas->width * sizeof *row) == 0)
            continue;
        for (int x = 0, last_sent = -2; x < canvas->width; x++) {
            if (!row[x].glyph)
                continue;
            send_cell(terminal, x, y, &row[x]);
            if (old && row[x].glyph == old[x].glyph && row[x].style == old[x].style)
                continue;
            /* The character, then a move of the cursor and a change of colour where they are needed. */
            bytes += (row[x].glyph < 0x80 ? 1 : 3) + (last_sent == x - 1 ? 0 : 6);
            bytes += last_sent < 0 || row[last_sent].style != row[x].style ? 18 : 0;
            last_sent = x;
        }
    }
    clearok(curscr, whole);
    refresh();
    set_mouse(terminal, terminal->display.mouse);
    struct canvas spare = *shown;
    *shown = *canvas;
    *canvas = spare;
    terminal->shown_theme = terminal->display.theme;
    return bytes;
}

const struct canvas *terminal_shown(const struct terminal *terminal)
{
    return &terminal->shown;
}

static void repaint(struct terminal *terminal)
{
    terminal->shown.height = 0;
    terminal->changed = true;
}

static void suspend(struct terminal *terminal)
{
    set_mouse(terminal, false);
    endwin();
    struct sigaction ours, standard = { .sa_handler = SIG_DFL };
    sigaction(SIGTSTP, &standard, &ours);
    kill(0, SIGTSTP); /* the whole job, or a shell that waits for a wrapper would not take over */
    sigaction(SIGTSTP, &ours, NULL);
    reset_prog_mode();
    repaint(terminal);
}

static int64_t sequence_deadline(const struct terminal *terminal)
{
    return terminal->typed_at + MAX(terminal->escape_delay, terminal->typed_length > 1 ? SEQUENCE_DELAY : 0);
}

bool terminal_wait(struct terminal *terminal, int other_fd, int64_t timeout)
{
    if (terminal->typed_length)
        timeout = MIN(timeout, sequence_deadline(terminal) - clock_monotonic());
    struct pollfd watched[] = { { STDIN_FILENO, POLLIN }, { wake_fd, POLLIN }, { other_fd, POLLIN } };
    struct timespec limit = clock_timespec(MAX(timeout, 0));
    ppoll(watched, COUNT_OF(watched), &limit, NULL);

    eventfd_t ignored;
    if (watched[1].revents)
        eventfd_read(wake_fd, &ignored);
    if (watched[0].revents & (POLLHUP | POLLERR | POLLNVAL))
        return false;
    if (watched[0].revents && terminal->typed_length < sizeof terminal->typed) {
        ssize_t length = read(STDIN_FILENO, terminal->typed + terminal->typed_length,
                              sizeof terminal->typed - terminal->typed_length);
        if (length == 0 || (length < 0 && errno != EINTR && errno != EAGAIN))
            return false;
        terminal->typed_length += MAX(length, 0);
        terminal->typed_at = clock_monotonic();
    }
    if (told_to_stop) {
        told_to_stop = false;
        suspend(terminal);
    }
    if (told_to_repaint) {
        told_to_repaint = false;
        repaint(terminal);
    }
    return !told_to_end;
}

/* Acts on what concerns the terminal alone, and returns whether the input did. */
static bool take_own_input(struct terminal *terminal, int key)
{
    if (key == INPUT_CONTROL('Z')) {
        suspend(terminal);
    } else if (key == INPUT_CONTROL('L')) {
        repaint(terminal);
    } else if (key == INPUT_DARK_BACKGROUND || key == INPUT_LIGHT_BACKGROUND) {
        terminal->display.theme.light = key == INPUT_LIGHT_BACKGROUND;
        terminal->changed = true;
    } else {
        return key == INPUT_NOTHING;
    }
    return true;
}

bool terminal_next(struct terminal *terminal, struct input *input)
{
    size_t used;
    while ((used = input_decode(terminal->typed, terminal->typed_length,
                                clock_monotonic() >= sequence_deadline(terminal), input))) {
        terminal->typed_length -= used;
        memmove(terminal->typed, terminal->typed + used, terminal->typed_length);
        if (!take_own_input(terminal, input->key))
            return true;
    }
    bool changed = terminal->changed;
    terminal->changed = false;
    *input = (struct input){ INPUT_NOTHING };
    return changed;
}
