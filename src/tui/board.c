#include "tui/board.h"

#include "base/text.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wctype.h>

void board_init(struct board *board, struct task_pool *tasks, const struct filter *filter)
{
    *board = (struct board){
        .tasks = tasks,
        .filter = *filter,
        .holders = {"user,gpus,gpus_pending,cpus,nodes,running,pending,gpu_types", "gpus", true},
        .queue = {"id,user,name,state,gpus,gpu_type,reason,cpus,nodes,elapsed_s,partition,qos,"
                  "account,node_list",
                  "state"},
        .opened_from = PANE_QUEUE,
    };
}

const struct table *board_table(const struct board *board, const char *name)
{
    VECTOR_EACH (section, board->data->doc->sections) {
        VECTOR_EACH (block, section->blocks) {
            if (block->table && text_equal(block->table->name, name))
                return block->table;
        }
    }
    return NULL;
}

/* It lasts as long as the data do. */
static struct sieve sieve_for(const struct board *board, const struct listing *listing)
{
    struct arena *arena = board->data->request.arena;
    struct sieve sieve = {board->search};
    const struct node *node;

    if (listing != &board->queue || board->opened_from == PANE_QUEUE)
        return sieve;
    /* The search that found a holder or a node is not one for its jobs. */
    sieve = (struct sieve){"", board->opened_from == PANE_HOLDERS ? "user" : "id"};
    if (board->opened_from == PANE_HOLDERS) {
        *VECTOR_PUSH(arena, sieve.values) = *board->opened ? board->opened : NULL;
    } else if ((node = snapshot_node(board->data->snapshot, board->opened))) {
        VECTOR_EACH (job, node->jobs)
            *VECTOR_PUSH(arena, sieve.values) = (*job)->id;
    }
    return sieve;
}

static void sift(struct board *board, struct listing *listing)
{
    struct sieve sieve = sieve_for(board, listing);

    memset(listing->widths, 0, sizeof(listing->widths));
    listing_sift(listing, &sieve);
}

static void load(struct board *board, struct listing *listing, const char *table)
{
    struct sieve sieve = sieve_for(board, listing);

    listing_load(listing, board_table(board, table), &sieve);
}

void board_show(struct board *board, struct task *data)
{
    task_drop(&board->data);
    board->data = data;
    load(board, &board->holders, "holders");
    load(board, &board->queue, "jobs");
    gpu_map_load(&board->map, data->snapshot, board_table(board, "node_use"), &board->filter,
                 board->search);
}

static void search_anew(struct board *board)
{
    sift(board, &board->holders);
    sift(board, &board->queue);
    board->map.cursor.at = 0;
    gpu_map_load(&board->map, board->data->snapshot, board_table(board, "node_use"), &board->filter,
                 board->search);
}

static void type(struct board *board, int key)
{
    size_t length = strlen(board->search);

    board->typing = key != SCREEN_ENTER && key != SCREEN_ESCAPE;
    if (key == SCREEN_ESCAPE) {
        length = 0;
    } else if (key == SCREEN_ERASE) {
        while (length && (board->search[--length] & 0xC0) == 0x80)
            continue;
    } else if (key < SCREEN_NO_KEY && iswprint((wint_t)key) &&
               length + MB_LEN_MAX < sizeof(board->search)) {
        length += (size_t)wctomb(board->search + length, (wchar_t)key);
    } else {
        return;
    }
    board->search[length] = '\0';
    search_anew(board);
}

static void open_jobs_of(struct board *board, const char *name)
{
    snprintf(board->opened, sizeof(board->opened), "%s", name ? name : "");
    board->opened_from = board->focus;
    board->focus = PANE_QUEUE;
    sift(board, &board->queue);
}

static void close_opened(struct board *board)
{
    if (board->opened_from == PANE_QUEUE)
        return;
    board->focus = board->opened_from;
    board->opened_from = PANE_QUEUE;
    sift(board, &board->queue);
}

static void open_selected(struct board *board)
{
    const struct gpu_map *map = &board->map;
    size_t row;

    if (board->focus == PANE_HOLDERS && listing_selected(&board->holders, &row))
        open_jobs_of(board, table_text(board->holders.table, row, "user"));
    else if (board->focus == PANE_MAP && map->cursor.at < map->nodes.count)
        open_jobs_of(board, map->nodes.items[map->cursor.at]->name);
    else if (board->focus == PANE_QUEUE && listing_selected(&board->queue, &row))
        page_open_job(&board->page, board->data, board->queue.table, row);
}

static void ask_why(struct board *board, const char *kind, const char *name)
{
    if (name)
        page_open_task(&board->page, task_why(board->tasks, board->data, kind, name));
}

static void go_back(struct board *board)
{
    if (board->opened_from != PANE_QUEUE) {
        close_opened(board);
    } else if (*board->search) {
        type(board, SCREEN_ESCAPE);
    } else {
        board->zoomed = false;
    }
}

static void move_focus(struct board *board, int pane)
{
    close_opened(board);
    board->focus = (enum pane)(pane % PANE_COUNT);
}

static void act_on_job(struct board *board, int key, const char *id, const char *owner)
{
    if (key == 'l') {
        page_open_task(&board->page, task_log(board->tasks, id));
        board->page.at_end = true;
    } else if (!text_equal(owner, board->data->snapshot->caller)) {
        board->refusal = "That job is not yours.";
    } else if (strlen(id) < sizeof(board->doomed)) {
        snprintf(board->doomed, sizeof(board->doomed), "%s", id);
    }
}

static void answer_question(struct board *board, int key)
{
    if (key == 'y' || key == 'Y')
        page_open_task(&board->page, task_cancel(board->tasks, board->doomed));
    *board->doomed = '\0';
}

static void press_on_page(struct board *board, int key)
{
    if (key == 'w' && board->page.job_id)
        ask_why(board, "job", board->page.job_id);
    else if ((key == 'l' || key == 'c') && board->page.shown_id)
        act_on_job(board, key, board->page.shown_id, board->page.owner);
    else if (key == SCREEN_ESCAPE || key == SCREEN_ENTER || key == SCREEN_ERASE || key == '?')
        page_close(&board->page);
    else
        cursor_move(&board->page.cursor, key, board->page.lines.count);
}

static void press_on_listing(struct board *board, struct listing *listing, int key)
{
    size_t row;

    if (key == 's' || key == 'S' || key == 'r') {
        struct sieve sieve = sieve_for(board, listing);

        listing_sort(listing, (key == 's') - (key == 'S'), &sieve);
    } else if (key == 'w' && listing_selected(listing, &row)) {
        ask_why(board, listing == &board->queue ? "job" : "user",
                table_cell(listing->table, row, listing->columns[0]).text);
    } else if ((key == 'l' || key == 'c') && listing == &board->queue &&
               listing_selected(listing, &row)) {
        act_on_job(board, key, table_text(listing->table, row, "id"),
                   table_text(listing->table, row, "user"));
    } else {
        cursor_move(&listing->cursor, key, listing->count);
    }
}

static void press_on_panes(struct board *board, int key)
{
    if (key == '\t' || key == SCREEN_BACK_TAB) {
        move_focus(board, (int)board->focus + (key == '\t' ? 1 : PANE_COUNT - 1));
    } else if (key >= '1' && key < '1' + PANE_COUNT) {
        move_focus(board, key - '1');
    } else if (key == '/') {
        close_opened(board);
        board->typing = true;
    } else if (key == 'z') {
        board->zoomed = !board->zoomed;
    } else if (key == '?') {
        page_open_help(&board->page, board->data);
    } else if (key == SCREEN_ENTER) {
        open_selected(board);
    } else if (key == SCREEN_ESCAPE || key == SCREEN_ERASE) {
        go_back(board);
    } else if (board->focus == PANE_MAP) {
        cursor_move(&board->map.cursor, key, board->map.nodes.count);
    } else {
        press_on_listing(board, board->focus == PANE_HOLDERS ? &board->holders : &board->queue,
                         key);
    }
}

bool board_press(struct board *board, int key)
{
    board->refusal = NULL;
    if (*board->doomed)
        answer_question(board, key);
    else if (board->typing)
        type(board, key);
    else if (key == 'q')
        return false;
    else if (board->page.arena)
        press_on_page(board, key);
    else if (board->data)
        press_on_panes(board, key);
    return true;
}

void board_free(struct board *board)
{
    page_close(&board->page);
    listing_free(&board->holders);
    listing_free(&board->queue);
    arena_destroy(board->map.arena);
    task_drop(&board->data);
}
