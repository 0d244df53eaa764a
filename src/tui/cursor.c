#include "tui/cursor.h"

#include "tui/screen.h"

#include <sys/param.h>

bool cursor_move(struct cursor *cursor, int key, size_t count)
{
    size_t line = MAX(cursor->per_line, 1), page = line * MAX(cursor->lines, 1);
    size_t back = 0, forward = 0;

    if (key == SCREEN_UP || key == 'k')
        back = line;
    else if (key == SCREEN_DOWN || key == 'j')
        forward = line;
    else if (key == SCREEN_LEFT || key == 'h')
        back = line > 1;
    else if (key == SCREEN_RIGHT || key == 'l')
        forward = line > 1;
    else if (key == SCREEN_PAGE_UP)
        back = page;
    else if (key == SCREEN_PAGE_DOWN || key == ' ')
        forward = page;
    else if (key == SCREEN_HOME || key == 'g')
        back = count;
    else if (key == SCREEN_END || key == 'G')
        forward = count;
    else
        return false;
    cursor->at = MIN(cursor->at - MIN(cursor->at, back) + forward, MAX(count, 1) - 1);
    return true;
}

void cursor_fit(struct cursor *cursor, size_t count, size_t per_line, int lines)
{
    size_t shown = (size_t)MAX(lines, 1), all = (count + per_line - 1) / per_line;
    size_t first = MIN(cursor->first / per_line, all - MIN(all, shown)), line;

    cursor->at = MIN(cursor->at, MAX(count, 1) - 1);
    line = cursor->at / per_line;
    first = MIN(first, line);
    if (line >= first + shown)
        first = line - shown + 1;
    *cursor = (struct cursor){cursor->at, first * per_line, per_line, shown};
}
