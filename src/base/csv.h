/* Tables as people save them: any usual delimiter, quotes, a title above the header, blank rows,
 * repeated headers, headings in another letter case, padded fields, rows without their empty last
 * fields, and decimal commas. */
#pragma once

#include "base/buffer.h"
#include "base/input.h"

enum { CSV_MOST_TITLE_LINES = 30, CSV_NO_COLUMN = -1 };

struct csv {
    struct input *input;
    char delimiter;
    text_list headings;

    /* The row that was read last; it lasts until the next is. */
    text_list fields;   /* trimmed, never NULL; may be more or fewer than the headings */
    int64_t line;       /* where it starts */
    const char *record; /* as it stood in the file */
    const char *fault;  /* NULL, or why its fields do not line up with the headings */

    struct arena *arena;
    struct buffer raw, cut;
    char fault_text[64];
    bool has_short_rows;
};

/* Finds the header: the first line that has one of the comma list HEADINGS. Returns 1; or 0, with
 * nothing taken from the input, if there is none; or -1. The reader belongs to the arena. */
int csv_open(struct arena *arena, struct input *input, const char *headings, struct csv **csv,
             struct error *err);
/* The column with the first of the comma list NAMES that the file has, or CSV_NO_COLUMN. */
int csv_column(const struct csv *csv, const char *names);
/* Steps to the next row that is neither blank nor the header again. Returns 1, 0 at the end, or
 * -1 if the file cannot be read on. Check csv->fault. */
int csv_next(struct csv *csv, struct error *err);
/* NULL if the field is empty or absent, as it is for CSV_NO_COLUMN. */
const char *csv_field(const struct csv *csv, int column);
/* Also "1,5", "1.234,5", "1,234.5", "1 234" and "1.01E+11". In "1,234" the comma is decimal only
 * if DELIMITER is a semicolon. */
int csv_number_parse(const char *text, char delimiter, double *value);

/* A whole number in groups of three digits, with any mark between them: "1,234", "1.234.567". */
int csv_whole_parse(const char *text, int64_t *value);

/* Whether a spreadsheet would label a row of sums so: "Total:", "cn1 Sum". */
bool csv_is_total_label(const char *text);

/* Takes off the apostrophe that our CSV puts before what a spreadsheet would take for a formula. */
const char *csv_unguarded(const char *text);

/* Whether two headings are the same but for case, spaces and punctuation: "Job ID", "job_id". */
bool csv_same_heading(const char *a, const char *b);
/* Cuts one record into FIELDS, in place. False if it ends inside quotes. */
bool csv_cut(struct arena *arena, char *record, char delimiter, text_list *fields);
