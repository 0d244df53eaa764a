/* A view's answer: sections of text, tables and charts, and notes. No renderer is assumed. */
#pragma once

#include "document/chart/chart.h"
#include "document/table.h"

enum block_kind {
    BLOCK_TEXT,   /* a paragraph */
    BLOCK_BULLET, /* an item of a list */
    BLOCK_CODE,   /* lines to copy, shown as they are */
    BLOCK_TABLE,
    BLOCK_CHART,
};

struct block {
    enum block_kind kind;
    const char *text;
    struct table *table;
    struct chart *chart;
    bool is_caption;
};

struct section {
    const char *title; /* NULL for an opening without one */
    VECTOR(struct block) blocks;
};

/* Such as the cluster or the window, for a page's header. */
struct fact {
    const char *name;
    const char *value;
};

typedef VECTOR(struct fact) fact_list;

struct document {
    struct arena *arena;
    const char *command; /* "report usage" */
    const char *title;
    const char *lead; /* the answer in a sentence, with which a terminal opens; may be NULL */
    int64_t generated_at;
    fact_list facts;
    VECTOR(struct section) sections;
    text_list notes;          /* caveats, as whole sentences; a terminal gets them on stderr */
    struct table *main_table; /* the first, unless it is set */
    bool is_picture;          /* one figure; SVG gets the rest too, a terminal the bullets last */
    bool is_written;          /* the command has written it already, as it goes on for long */
    bool failed;              /* it is shown all the same, but the exit status is 1 */
};

struct document *document_create(struct arena *arena, const char *command, int64_t now);

/* Blocks go into the section that was begun last. */
void document_section(struct document *doc, const char *title);
void document_text(struct document *doc, const char *format, ...) PRINTF_LIKE(2, 3);
/* Text that says again what the title and the facts say, for a terminal, which shows neither. */
void document_caption(struct document *doc, const char *text);
void document_bullet(struct document *doc, const char *format, ...) PRINTF_LIKE(2, 3);
void document_code(struct document *doc, const char *lines);
struct table *document_add_table(struct document *doc, struct table *table);
#define DOCUMENT_TABLE(doc, name, columns) \
    document_add_table(doc, table_create((doc)->arena, name, columns, ARRAY_LEN(columns)))
struct chart *document_chart(struct document *doc, const char *name, const char *title,
                             enum chart_kind kind);

/* A fact or a note that is already there is not added again. VALUE may be NULL for none. */
void document_fact(struct document *doc, const char *name, const char *value);
void document_note(struct document *doc, const char *format, ...) PRINTF_LIKE(2, 3);

/* False for a table that people see only when they ask for it. */
bool block_is_shown(const struct block *block);
/* The lines of a code block, each cleaned. */
text_list block_code_lines(struct arena *arena, const struct block *block);

/* The charts of the figure that begins at BLOCK; none if that is a later part of one. */
chart_list section_figure(const struct section *section, const struct block *block);

typedef VECTOR(struct table *) table_list;
/* The main table first. */
table_list document_tables(const struct document *doc);

/* What --table, --columns, --sort and --limit ask for. NULL or UNKNOWN leaves a thing as it is. */
struct shape {
    const char *table; /* drops everything else but the notes */
    const char *columns;
    const char *sort;
    int64_t limit;
};

/* Shapes the table that is named, or else the main one. */
int document_shape(struct document *doc, const struct shape *shape, struct error *err);
