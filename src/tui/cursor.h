/* A place in a list that is longer than the lines it has. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct cursor {
    size_t at;
    size_t first;    /* the first item in sight */
    size_t per_line; /* these two as they were last drawn */
    size_t lines;
};

/* False if KEY is not one that moves. */
bool cursor_move(struct cursor *cursor, int key, size_t count);
/* Scrolls just enough to bring the place into sight. */
void cursor_fit(struct cursor *cursor, size_t count, size_t per_line, int lines);
