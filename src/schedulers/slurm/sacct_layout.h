/* How the text of sacct is laid out, and cutting its records into fields. */
#pragma once

#include "schedulers/slurm/sacct_fields.h"

struct sacct_column {
    enum sacct_field field;
    size_t from, width; /* in a layout of fixed width */
};

struct sacct_layout {
    VECTOR(struct sacct_column) columns;
    const char *delimiter; /* NULL for fixed width */
    bool is_quoted;        /* its header was, so it went through a spreadsheet */
    bool ends_in_delimiter;
};

/* False unless HEADER has a job id. RULE is the next line, which has dashes if widths are fixed. */
bool sacct_layout_of_header(struct arena *arena, const char *header, const char *rule,
                            struct sacct_layout *layout);
/* For text without a header. FIELDS is as sacct's --format; SAMPLE is the start of the text. */
int sacct_layout_of_fields(struct arena *arena, const char *fields, const char *sample,
                           struct sacct_layout *layout, struct error *err);

enum sacct_fit {
    SACCT_FITS,
    SACCT_GOES_ON, /* it stops in free text, so the next line may be its rest */
    SACCT_MISFITS,
};

/* ROW points into a copy of RECORD in the arena. *FIELDS is how many the record seems to have. */
enum sacct_fit sacct_layout_cut(struct arena *arena, const struct sacct_layout *layout,
                                const char *record, struct sacct_row *row, size_t *fields);
/* The same for a record that lacks its empty last fields, as editors and exporters leave it. False
 * if it is no such thing. */
bool sacct_layout_cut_short_row(struct arena *arena, const struct sacct_layout *layout,
                                const char *record, struct sacct_row *row);
