/* A document over the whole screen, laid out as the command line would print it. */
#include "base/buffer.h"
#include "base/text.h"
#include "base/utf8.h"
#include "document/render.h"
#include "tui/board.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

static const char *const keys[][2] = {
    {"Tab, 1 2 3", "go to the holders, the map or the queue"},
    {"arrows, h j k l", "move; also Page Up, Page Down, Home and End"},
    {"Enter", "open a user's jobs, a node's jobs, or a job"},
    {"w", "why the job, or the user's jobs, wait, and what would start sooner"},
    {"l", "in the queue: the end of the job's log"},
    {"c", "cancel the job, if it is yours; it asks first"},
    {"s, S", "sort by the next column, or by the one before"},
    {"r", "reverse the order"},
    {"/", "search users, jobs and nodes"},
    {"z", "give the pane the whole screen, or take it back"},
    {"Esc", "go back, or end the search"},
    {"q", "quit"},
};

/* Takes over a hold on TASK. */
static void open_page(struct page *page, struct task *task)
{
    page_close(page);
    *page = (struct page){arena_create(), task};
}

static struct document *open_own(struct page *page, struct task *data)
{
    struct document *doc;

    open_page(page, task_hold(data));
    page->doc = doc = document_create(page->arena, "top", data->snapshot->time);
    return doc;
}

void page_open_job(struct page *page, struct task *data, const struct table *jobs, size_t row)
{
    struct document *doc = open_own(page, data);
    const char *id = table_text(jobs, row, "id");
    struct table *card = table_create(page->arena, "job", jobs->columns, jobs->column_count);

    document_section(doc, arena_printf(page->arena, "Job %s", id));
    document_add_table(doc, card)->as_cards = true;
    for (size_t column = 0; column < jobs->column_count; column++) {
        card->columns[column].flags &= ~(unsigned)(COLUMN_DETAIL | COLUMN_MINOR);
        *VECTOR_PUSH(page->arena, card->cells) = table_cell(jobs, row, column);
    }
    page->shown_id = id;
    page->owner = table_text(jobs, row, "user");
    if (job_state_phase(table_text(jobs, row, "state")) == JOB_WAITING)
        page->job_id = id;
}

void page_open_task(struct page *page, struct task *task)
{
    open_page(page, task);
}

void page_open_help(struct page *page, struct task *data)
{
    static const struct column columns[] = {{"key", COLUMN_TEXT, 0, NULL},
                                            {"does", COLUMN_TEXT, COLUMN_PROSE, NULL}};
    struct document *doc = open_own(page, data);
    struct table *table = DOCUMENT_TABLE(doc, "keys", columns);

    for (size_t i = 0; i < ARRAY_LEN(keys); i++) {
        table_put_text(table, keys[i][0]);
        table_put_text(table, keys[i][1]);
    }
    doc->notes = data->doc->notes;
}

/* A line that is too long goes on in the next, so that no part of a command is lost. */
static void add_line(struct page *page, const char *line)
{
    text_list parts = {&line, 1, 1};

    if (utf8_width(line) > (size_t)page->width)
        parts = utf8_wrap(page->arena, line, (size_t)page->width);
    VECTOR_EACH (part, parts)
        *VECTOR_PUSH(page->arena, page->lines) = *part;
}

static void lay_out(struct page *page)
{
    struct render_options options = {.width = (size_t)screen_width(), .ascii = screen_is_ascii()};
    struct error ignored;
    char *rest;

    if (render_to_text(page->arena, &terminal_renderer, page->doc, &options, &rest, &ignored) < 0)
        return;
    page->width = screen_width();
    page->lines.count = 0;
    for (const char *line; (line = strsep(&rest, "\n"));)
        add_line(page, line);
    VECTOR_EACH (note, page->doc->notes)
        add_line(page, arena_printf(page->arena, "note: %s", utf8_clean(page->arena, *note)));
}

void page_draw(struct page *page, struct band band)
{
    size_t last_top;

    if (!page->doc && page->task->done)
        page->doc = page->task->doc;
    if (!page->doc) {
        screen_put(band.top, 0, page->task->done ? STYLE_BAD : STYLE_DIM,
                   page->task->done ? page->task->err.text : "Working it out...");
        return;
    }
    if (page->width != screen_width())
        lay_out(page);
    /* Nothing is selected on a page: its cursor is the top line. */
    last_top = page->lines.count - MIN(page->lines.count, (size_t)MAX(band.height, 1));
    page->cursor.at = page->at_end ? last_top : page->cursor.at;
    page->at_end = false;
    page->cursor =
        (struct cursor){MIN(page->cursor.at, last_top), 0, 1, (size_t)MAX(band.height, 1)};
    for (size_t i = page->cursor.at;
         i < page->lines.count && i < page->cursor.at + page->cursor.lines; i++)
        screen_put(band.top + (int)(i - page->cursor.at), 0, i ? STYLE_PLAIN : STYLE_TITLE,
                   page->lines.items[i]);
}

void page_close(struct page *page)
{
    task_drop(&page->task);
    arena_destroy(page->arena);
    *page = (struct page){0};
}
