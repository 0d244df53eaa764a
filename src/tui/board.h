/* What the full-screen view shows, and what the keys do to it. */
#pragma once

#include "model/filter.h"
#include "tui/listing.h"
#include "tui/screen.h"
#include "tui/task.h"

enum pane { PANE_HOLDERS, PANE_MAP, PANE_QUEUE, PANE_COUNT };
enum { BOARD_LONGEST_TEXT = 255 };

/* The nodes in the map. */
struct gpu_map {
    struct arena *arena;
    node_list nodes;
    struct map idle_by_node;
    int name_width, bar_width;
    struct cursor cursor;
};

/* A document that covers the panes until it is closed. */
struct page {
    struct arena *arena; /* NULL while none is open */
    struct task *task;   /* that the document is from, or will be */
    const struct document *doc;
    const char *job_id;           /* of the waiting job that it is about, or NULL */
    const char *shown_id, *owner; /* of the job whose card it is, or NULL */
    bool at_end;                  /* it opens on its last lines */
    text_list lines;
    int width; /* that they were laid out for */
    struct cursor cursor;
};

struct board {
    struct task_pool *tasks;
    struct filter filter;
    struct task *data; /* the last good refresh, or NULL before the first */

    /* How the asking goes. */
    const char *failure; /* of the last call, or NULL */
    bool asking;
    double next_call_s;

    struct listing holders, queue;
    struct gpu_map map;
    struct page page;
    enum pane focus;
    bool zoomed;
    bool typing;
    char doomed[BOARD_LONGEST_TEXT + 1]; /* the job that a "y" would cancel, or "" */
    const char *refusal;                 /* of the last key, or NULL */
    char search[BOARD_LONGEST_TEXT + 1];
    /* While a holder or a node is open, the queue has only its jobs. */
    enum pane opened_from; /* PANE_QUEUE if none is */
    char opened[BOARD_LONGEST_TEXT + 1];
};

void board_init(struct board *board, struct task_pool *tasks, const struct filter *filter);
/* Takes over the caller's hold on a finished refresh. */
void board_show(struct board *board, struct task *data);
/* False if it is the key to leave with. */
bool board_press(struct board *board, int key);
void board_draw(struct board *board);
void board_free(struct board *board);

/* A table of the last good refresh, or NULL. */
const struct table *board_table(const struct board *board, const char *name);

/* USE is the table `node_use` of `who`. */
void gpu_map_load(struct gpu_map *map, const struct snapshot *snapshot, const struct table *use,
                  const struct filter *filter, const char *search);
/* The lines that the whole map would take. */
int gpu_map_lines(const struct gpu_map *map);
void gpu_map_draw(struct gpu_map *map, struct band band, bool focused, const char *caller);
void gpu_map_draw_legend(const struct gpu_map *map, int line, int column);

void page_open_job(struct page *page, struct task *data, const struct table *jobs, size_t row);
/* Takes over the caller's hold on a task that may still be at work. */
void page_open_task(struct page *page, struct task *task);
void page_open_help(struct page *page, struct task *data);
void page_draw(struct page *page, struct band band);
void page_close(struct page *page);
