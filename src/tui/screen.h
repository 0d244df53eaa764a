/* The terminal: taking it over, giving it back whatever happens, keys, and drawing text. */
#pragma once

#include "base/error.h"

enum style {
    STYLE_PLAIN,
    STYLE_BOLD,
    STYLE_DIM,
    STYLE_TITLE,
    STYLE_SELECTED,
    STYLE_GOOD,
    STYLE_BUSY,
    STYLE_OWN,
    STYLE_WARNING,
    STYLE_BAD,
    STYLE_COUNT,
};

/* Beyond Unicode, whose characters stand for themselves. */
enum screen_key {
    SCREEN_NO_KEY = 0x110000,
    SCREEN_UP,
    SCREEN_DOWN,
    SCREEN_LEFT,
    SCREEN_RIGHT,
    SCREEN_PAGE_UP,
    SCREEN_PAGE_DOWN,
    SCREEN_HOME,
    SCREEN_END,
    SCREEN_ENTER,
    SCREEN_ESCAPE,
    SCREEN_ERASE,
    SCREEN_BACK_TAB,
};

/* The lines that a part of the screen may draw on, at the full width. */
struct band {
    int top, height;
};

/* *WAKE_FD gets a descriptor: a byte written to it ends screen_wait(). */
int screen_open(bool ascii, int *wake_fd, struct error *err);
void screen_close(void);

/* Until there is a key, a resize, a signal or a wake-up. */
void screen_wait(double timeout_s);
/* The next key that is there, or SCREEN_NO_KEY. */
int screen_key(void);
/* The signal that asks us to leave, or 0. A terminal that has gone counts as SIGHUP. */
int screen_stop_signal(void);

int screen_width(void);
int screen_height(void);
bool screen_is_ascii(void);
/* Starts a new picture. The arena lasts until the next is begun. */
struct arena *screen_begin(void);
/* Draws TEXT, made harmless and cut at the edge. Returns the column after it. */
int screen_put(int line, int column, enum style style, const char *text);
/* Gives a whole line a style. */
void screen_mark(int line, enum style style);
void screen_show(void);
