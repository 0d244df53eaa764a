/* The board on the screen: a header, the three panes or a page, and the keys. */
#include "base/clock.h"
#include "base/text.h"
#include "base/utf8.h"
#include "document/cell_text.h"
#include "tui/board.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

enum { HEADER_LINES = 2, GAP = 2, WIDEST_CELL = 24, LEAST_FOR_ALL_PANES = 14 };

struct canvas {
    struct arena *arena;
    struct board *board;
};

static const char *figure(const struct canvas *canvas, const char *table, const char *column)
{
    return count_format(canvas->arena, table_integer(board_table(canvas->board, table), 0, column));
}

static const char *seconds_text(struct arena *arena, double seconds)
{
    return duration_format(arena, (int64_t)fmax(seconds, 0));
}

static void draw_title(const struct canvas *canvas)
{
    const struct board *board = canvas->board;
    const struct snapshot *snapshot = board->data->snapshot;
    const char *filters = filter_describe(canvas->arena, &board->filter);
    struct arena *arena = canvas->arena;
    double now_s = clock_elapsed_s();
    const char *age = arena_printf(
        arena, "%s old, %s", seconds_text(arena, now_s - board->data->ended_s),
        board->asking ? "asking now"
                      : arena_printf(arena, "next in %s",
                                     seconds_text(arena, ceil(board->next_call_s - now_s))));
    int column =
        screen_put(0, 0, STYLE_TITLE, snapshot->cluster ? snapshot->cluster : snapshot->scheduler);

    if (board->tasks->request->demo_capture)
        column = screen_put(0, column + GAP, STYLE_WARNING, "demo");
    column =
        screen_put(0, column + GAP, STYLE_PLAIN, time_format_as(arena, snapshot->time, "%H:%M:%S"));
    column = screen_put(0, column + GAP, board->failure ? STYLE_BAD : STYLE_DIM, age);
    if (filters)
        column = screen_put(0, column + GAP, STYLE_BOLD, filters);
    if (board->data->doc->notes.count > (board->tasks->request->demo_capture != NULL))
        screen_put(0, column + GAP, STYLE_WARNING, "see the notes under ?");
}

static void draw_summary(const struct canvas *canvas)
{
    const char *gpus =
        arena_printf(canvas->arena, "GPUs: %s held", figure(canvas, "queue", "gpus"));

    if (canvas->board->failure) {
        screen_put(1, 0, STYLE_BAD,
                   arena_printf(canvas->arena, "Last good data; %s", canvas->board->failure));
        return;
    }
    if (board_table(canvas->board, "totals"))
        gpus = arena_printf(canvas->arena, "GPUs: %s of %s held, %s usable now",
                            figure(canvas, "totals", "gpus_held"), figure(canvas, "totals", "gpus"),
                            figure(canvas, "totals", "gpus_usable"));
    screen_put(1, 0, STYLE_PLAIN,
               arena_printf(canvas->arena, "%s.  Jobs: %s running, %s pending.", gpus,
                            figure(canvas, "queue", "running"),
                            figure(canvas, "queue", "pending")));
}

static const char *heading_of(struct arena *arena, const struct listing *listing,
                              const struct column *column)
{
    static const char *const arrows[2][2] = {{"▲", "▼"}, {"^", "v"}};
    char *heading = text_upper(arena, column_heading(arena, column));

    if (!text_equal(column->name, listing->sorted_by))
        return heading;
    return arena_printf(arena, "%s%s", heading, arrows[screen_is_ascii()][listing->downwards]);
}

/* Draws one column from LEFT on, and returns where the next begins. A number is never cut. */
static int draw_column(const struct canvas *canvas, struct listing *listing, size_t place, int left,
                       struct band band)
{
    size_t index = listing->columns[place], first = listing->cursor.first;
    const struct column *column = &listing->table->columns[index];
    int count = (int)MIN((size_t)band.height, listing->count - first + 1),
        *width = &listing->widths[place];
    const char **cells = ARENA_ARRAY(canvas->arena, const char *, (size_t)count);
    bool right = column_aligns_right(column);

    for (int i = 0; i < count; i++) {
        cells[i] = i ? cell_display(
                           canvas->arena, column,
                           table_cell(listing->table, listing->rows[first + (size_t)i - 1], index))
                     : heading_of(canvas->arena, listing, column);
        if (!right && place + 1 < listing->column_count)
            cells[i] = utf8_shorten(canvas->arena, cells[i], WIDEST_CELL, screen_is_ascii());
        *width = MAX(*width, (int)utf8_width(cells[i]));
    }
    if (left + (right ? *width : MIN(*width, WIDEST_CELL / 3)) > screen_width())
        return screen_width();
    for (int i = 0; i < count; i++)
        screen_put(band.top + i, right ? left + *width - (int)utf8_width(cells[i]) : left,
                   i ? STYLE_PLAIN : STYLE_BOLD, cells[i]);
    return left + *width + GAP;
}

static void draw_listing(const struct canvas *canvas, struct listing *listing, struct band band,
                         bool focused)
{
    struct cursor *cursor = &listing->cursor;
    int left = 0;

    if (band.height < 1)
        return;
    if (!listing->count) {
        screen_put(band.top, 0, STYLE_DIM,
                   table_rows(listing->table) ? "Nothing matches." : "No jobs.");
        return;
    }
    cursor_fit(cursor, listing->count, 1, band.height - 1);
    for (size_t place = 0; place < listing->column_count && left < screen_width(); place++)
        left = draw_column(canvas, listing, place, left, band);
    if (focused && band.height > 1)
        screen_mark(band.top + 1 + (int)(cursor->at - cursor->first), STYLE_SELECTED);
}

static const char *node_text(struct arena *arena, const struct node *node)
{
    const char *type = gpu_set_label(arena, &node->gpu_types);
    const char *obstacle = node_obstacle_text(arena, node, "it");

    return arena_printf(arena, "%s: %s, %s of %s %s held, %s of %s CPUs%s%s", node->name,
                        node->state ? node->state : "unknown", count_format(arena, node->gpus_held),
                        count_format(arena, node->gpus), type ? type : "GPUs",
                        count_format(arena, node->cpus_held), count_format(arena, node->cpus),
                        obstacle ? "; " : "", obstacle ? obstacle : "");
}

static int draw_pane_title(const struct canvas *canvas, enum pane pane, int line, size_t count)
{
    static const char *const titles[PANE_COUNT] = {
        [PANE_HOLDERS] = "1 Holders",
        [PANE_MAP] = "2 GPU map",
        [PANE_QUEUE] = "3 Queue",
    };
    const struct board *board = canvas->board;
    bool opened = pane == PANE_QUEUE && board->opened_from != PANE_QUEUE;
    const char *title =
        opened ? arena_printf(canvas->arena, "Jobs %s %s",
                              board->opened_from == PANE_MAP ? "on" : "of", board->opened)
               : titles[pane];

    return screen_put(
        line, 0, board->focus == pane ? STYLE_TITLE : STYLE_DIM,
        arena_printf(canvas->arena, "%s (%s)", title, count_format(canvas->arena, (int64_t)count)));
}

/* With the focus, its last line is about the selected node. */
static void draw_map(const struct canvas *canvas, struct band band)
{
    struct board *board = canvas->board;
    struct gpu_map *map = &board->map;
    bool focused = board->focus == PANE_MAP && map->nodes.count;
    int end = band.top + band.height - 1;

    gpu_map_draw_legend(map, band.top,
                        draw_pane_title(canvas, PANE_MAP, band.top, map->nodes.count));
    gpu_map_draw(map, (struct band){band.top + 1, band.height - 2}, focused,
                 board->data->snapshot->caller);
    if (focused)
        screen_put(end, 0, STYLE_BOLD, node_text(canvas->arena, map->nodes.items[map->cursor.at]));
    else if (!(board->data->snapshot->parts & SNAPSHOT_NODES))
        screen_put(end, 0, STYLE_DIM, "This source has no nodes.");
}

static void draw_pane(const struct canvas *canvas, enum pane pane, struct band band)
{
    struct board *board = canvas->board;
    struct listing *listing = pane == PANE_HOLDERS ? &board->holders : &board->queue;

    if (pane == PANE_MAP) {
        draw_map(canvas, band);
        return;
    }
    draw_pane_title(canvas, pane, band.top, listing->count);
    draw_listing(canvas, listing, (struct band){band.top + 1, band.height - 1},
                 board->focus == pane);
}

/* An opened holder or node keeps its line above its jobs. */
static void draw_opened(const struct canvas *canvas, struct band band)
{
    struct board *board = canvas->board;
    const struct node *node = snapshot_node(board->data->snapshot, board->opened);
    int used = 0;

    if (board->opened_from == PANE_HOLDERS) {
        used = 3;
        draw_listing(canvas, &board->holders, (struct band){band.top, used - 1}, false);
    } else if (node) {
        used = 2;
        screen_put(band.top, 0, STYLE_BOLD, node_text(canvas->arena, node));
    }
    draw_pane(canvas, PANE_QUEUE, (struct band){band.top + used, band.height - used});
}

/* The holders and the map take what they need, up to a third each; the queue has the rest. */
static void draw_panes(const struct canvas *canvas, struct band band)
{
    const struct board *board = canvas->board;
    int third = band.height / PANE_COUNT;
    int holders = MIN((int)MAX(board->holders.count, 1) + 3, third);
    int map = MIN(gpu_map_lines(&board->map) + 2, third + 1);

    if (board->opened_from != PANE_QUEUE) {
        draw_opened(canvas, band);
    } else if (board->zoomed || band.height < LEAST_FOR_ALL_PANES) {
        draw_pane(canvas, board->focus, band);
    } else {
        draw_pane(canvas, PANE_HOLDERS, (struct band){band.top, holders - (band.height > 30)});
        draw_pane(canvas, PANE_MAP, (struct band){band.top + holders, map});
        draw_pane(canvas, PANE_QUEUE,
                  (struct band){band.top + holders + map, band.height - holders - map});
    }
}

/* "q quit,? help": keys and what they do, the most needed first. */
static const char *keys_for(const struct board *board)
{
    if (!board->data)
        return "q quit";
    if (*board->doomed)
        return "y yes,n no";
    if (board->page.shown_id)
        return board->page.job_id ? "q quit,Esc back,w why,l log,c cancel,j/k scroll"
                                  : "q quit,Esc back,l log,c cancel,j/k scroll";
    if (board->typing)
        return "Enter keep,Esc clear";
    if (board->page.arena)
        return "q quit,Esc back,j/k scroll";
    if (board->opened_from != PANE_QUEUE)
        return "q quit,? help,Esc back,Enter open,w why,l log,c cancel,s sort,r reverse";
    if (board->focus == PANE_QUEUE)
        return "q quit,? help,Tab pane,Enter open,w why,l log,c cancel,/ search,s sort,r reverse,z "
               "zoom";
    if (board->focus == PANE_MAP)
        return "q quit,? help,Tab pane,Enter open,/ search,z zoom";
    return "q quit,? help,Tab pane,Enter open,w why,/ search,s sort,r reverse,z zoom";
}

static void draw_keys(const struct canvas *canvas, int line)
{
    const struct board *board = canvas->board;
    text_list keys = text_split(canvas->arena, keys_for(board), ',');
    int column = 0;

    if (*board->doomed || board->refusal)
        column = GAP + screen_put(line, 0, STYLE_WARNING,
                                  board->refusal ? board->refusal
                                                 : arena_printf(canvas->arena, "Cancel job %s?",
                                                                board->doomed));
    else if ((board->typing || *board->search) && !board->page.arena)
        column = GAP + screen_put(line, 0, STYLE_WARNING,
                                  arena_printf(canvas->arena, "/%s%s", board->search,
                                               board->typing ? "_" : ""));
    VECTOR_EACH (key, keys) {
        const char *meaning = strchr(*key, ' ');

        if (column + (int)strlen(*key) > screen_width())
            break;
        column = screen_put(line, column, STYLE_TITLE,
                            arena_strndup(canvas->arena, *key, (size_t)(meaning - *key)));
        column = screen_put(line, column, STYLE_PLAIN, meaning) + GAP;
    }
}

void board_draw(struct board *board)
{
    const struct canvas canvas = {screen_begin(), board};
    int last = screen_height() - 1;
    struct band body = {HEADER_LINES, last - HEADER_LINES};

    if (!board->data) {
        screen_put(0, 0, STYLE_DIM, "Asking the scheduler...");
    } else {
        draw_title(&canvas);
        draw_summary(&canvas);
        if (board->page.arena)
            page_draw(&board->page, (struct band){body.top + 1, body.height - 1});
        else
            draw_panes(&canvas, body);
    }
    draw_keys(&canvas, last);
    screen_show();
}
