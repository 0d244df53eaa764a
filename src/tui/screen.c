#include "tui/screen.h"

#include "base/utf8.h"

#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

enum { ESCAPE = 0x1B, DELETE = 0x7F, ESCAPE_DELAY_MS = 25, MOST_RESET_BYTES = 128 };

/* There is one terminal, and signal handlers need to reach it. */
static struct {
    SCREEN *curses;
    struct arena *scratch;
    bool ascii;
    attr_t styles[STYLE_COUNT];
    int wake_fds[2];
    struct termios modes;
    char reset[MOST_RESET_BYTES];
    volatile sig_atomic_t stop_signal;
} terminal;

static void on_stop(int number)
{
    terminal.stop_signal = number;
}

/* endwin() is not safe in a handler, so this does its work by hand. */
static void on_fault(int number)
{
    if (terminal.curses) {
        (void)!write(STDOUT_FILENO, terminal.reset, strlen(terminal.reset));
        tcsetattr(STDIN_FILENO, TCSANOW, &terminal.modes);
    }
    raise(number);
}

static void catch_signals(void)
{
    static const int stops[] = {SIGINT,  SIGTERM, SIGHUP,  SIGQUIT,
                                SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU};
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};

    for (size_t i = 0; i < ARRAY_LEN(stops); i++)
        sigaction(stops[i], &(struct sigaction){.sa_handler = on_stop}, NULL);
    for (size_t i = 0; i < ARRAY_LEN(faults); i++)
        sigaction(faults[i],
                  &(struct sigaction){.sa_handler = on_fault, .sa_flags = (int)SA_RESETHAND}, NULL);
}

/* NULL if the terminal lacks it. */
static const char *capability(const char *name)
{
    const char *sequence = tigetstr(name);

    return (intptr_t)sequence == -1 ? NULL : sequence;
}

static void keep_reset_sequence(void)
{
    static const char *const names[] = {"sgr0", "cnorm", "rmkx", "rmcup"};

    for (size_t i = 0; i < ARRAY_LEN(names); i++) {
        size_t length = strlen(terminal.reset);

        if (capability(names[i]))
            snprintf(terminal.reset + length, sizeof(terminal.reset) - length, "%s",
                     capability(names[i]));
    }
}

static void choose_styles(void)
{
    static const struct {
        attr_t attributes;
        short colour;
    } looks[STYLE_COUNT] = {
        [STYLE_BOLD] = {A_BOLD},
        [STYLE_DIM] = {A_DIM},
        [STYLE_TITLE] = {A_BOLD, COLOR_CYAN},
        [STYLE_SELECTED] = {A_REVERSE},
        [STYLE_GOOD] = {A_NORMAL, COLOR_GREEN},
        [STYLE_BUSY] = {A_NORMAL, COLOR_BLUE},
        [STYLE_OWN] = {A_BOLD, COLOR_MAGENTA},
        [STYLE_WARNING] = {A_NORMAL, COLOR_YELLOW},
        [STYLE_BAD] = {A_BOLD, COLOR_RED},
    };
    const char *no_colour = getenv("NO_COLOR");
    bool colour = !(no_colour && *no_colour) && has_colors() && start_color() == OK &&
                  use_default_colors() == OK;

    for (int style = 0; style < STYLE_COUNT; style++) {
        terminal.styles[style] = looks[style].attributes;
        if (colour && looks[style].colour && init_pair((short)style, looks[style].colour, -1) == OK)
            terminal.styles[style] |= (attr_t)COLOR_PAIR(style);
    }
}

int screen_open(bool ascii, int *wake_fd, struct error *err)
{
    const char *type = getenv("TERM");

    if (!isatty(STDOUT_FILENO) || tcgetattr(STDIN_FILENO, &terminal.modes) < 0)
        return error_set(err, "'top' needs a terminal; in a script, use 'muster who'");
    if (pipe2(terminal.wake_fds, O_CLOEXEC | O_NONBLOCK) < 0)
        return error_system(err, "cannot make a pipe");
    /* An ncurses that comes with us knows only where it was built; and one that is given a size
     * keeps to it when the window changes. */
    setenv("TERMINFO_DIRS", "/etc/terminfo:/lib/terminfo:/usr/share/terminfo", 0);
    unsetenv("LINES");
    unsetenv("COLUMNS");
    catch_signals();
    terminal.curses = newterm(NULL, stdout, stdin);
    if (!terminal.curses || !capability("cup")) {
        screen_close();
        return error_set(err, "cannot draw on a terminal of type '%s'; try TERM=xterm",
                         type ? type : "");
    }
    atexit(screen_close);
    keep_reset_sequence();
    choose_styles();
    cbreak();
    noecho();
    curs_set(0);
    keypad(stdscr, TRUE);
    nodelay(stdscr, TRUE);
    set_escdelay(ESCAPE_DELAY_MS);
    terminal.scratch = arena_create();
    terminal.ascii = ascii;
    *wake_fd = terminal.wake_fds[1];
    return 0;
}

/* The pipe stays open, for tasks that are still at work. */
void screen_close(void)
{
    if (!terminal.curses)
        return;
    endwin();
    delscreen(terminal.curses);
    arena_destroy(terminal.scratch);
    terminal.curses = NULL;
    terminal.scratch = NULL;
}

void screen_wait(double timeout_s)
{
    struct pollfd sources[] = {{STDIN_FILENO, POLLIN, 0}, {terminal.wake_fds[0], POLLIN, 0}};
    char wake_ups[64];

    if (terminal.stop_signal || poll(sources, ARRAY_LEN(sources), (int)(timeout_s * 1000)) <= 0)
        return;
    if (sources[0].revents & (POLLHUP | POLLERR | POLLNVAL))
        terminal.stop_signal = SIGHUP;
    (void)!read(terminal.wake_fds[0], wake_ups, sizeof(wake_ups));
}

static int special_key(wint_t code)
{
    static const int keys[][2] = {
        {KEY_UP, SCREEN_UP},           {KEY_DOWN, SCREEN_DOWN},     {KEY_LEFT, SCREEN_LEFT},
        {KEY_RIGHT, SCREEN_RIGHT},     {KEY_PPAGE, SCREEN_PAGE_UP}, {KEY_NPAGE, SCREEN_PAGE_DOWN},
        {KEY_HOME, SCREEN_HOME},       {KEY_END, SCREEN_END},       {KEY_ENTER, SCREEN_ENTER},
        {KEY_BACKSPACE, SCREEN_ERASE}, {KEY_BTAB, SCREEN_BACK_TAB},
    };

    for (size_t i = 0; i < ARRAY_LEN(keys); i++) {
        if (keys[i][0] == (int)code)
            return keys[i][1];
    }
    return SCREEN_NO_KEY;
}

int screen_key(void)
{
    wint_t code;
    int kind;

    while ((kind = get_wch(&code)) == KEY_CODE_YES) {
        if (special_key(code) != SCREEN_NO_KEY)
            return special_key(code);
    }
    if (kind == ERR)
        return SCREEN_NO_KEY;
    if (code == '\n' || code == '\r')
        return SCREEN_ENTER;
    if (code == '\b' || code == DELETE)
        return SCREEN_ERASE;
    return code == ESCAPE ? SCREEN_ESCAPE : (int)code;
}

int screen_stop_signal(void)
{
    return terminal.stop_signal;
}

int screen_width(void)
{
    return COLS;
}

int screen_height(void)
{
    return LINES;
}

bool screen_is_ascii(void)
{
    return terminal.ascii;
}

struct arena *screen_begin(void)
{
    arena_reset(terminal.scratch);
    erase();
    return terminal.scratch;
}

int screen_put(int line, int column, enum style style, const char *text)
{
    if (line < 0 || line >= LINES || column >= COLS)
        return column;
    text = utf8_shorten(terminal.scratch, utf8_clean(terminal.scratch, text),
                        (size_t)(COLS - column), terminal.ascii);
    wattrset(stdscr, (int)terminal.styles[style]);
    mvaddstr(line, column, text);
    return column + (int)utf8_width(text);
}

void screen_mark(int line, enum style style)
{
    attr_t attributes = terminal.styles[style];

    mvchgat(line, 0, -1, attributes & ~A_COLOR, (short)PAIR_NUMBER((int)attributes), NULL);
}

void screen_show(void)
{
    refresh();
}
