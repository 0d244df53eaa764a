/* Charts that are drawn from a report's table, and the classes of GPU memory that several share. */
#pragma once

#include "document/document.h"

enum { CHART_MOST_CATEGORIES = 12 };

/* A column of a table, as a series. Lists of these end in {0}. */
struct chart_column {
    const char *column;
    const char *name;
};

#define CHART_COLUMNS(...) ((const struct chart_column[]){__VA_ARGS__, {0}})

struct table_chart {
    const char *name;
    const char *title;
    enum chart_kind kind;
    const char *x; /* a column of text, for categories, or of times */
    const char *y_label, *y_unit;
    const struct chart_column *series;
    size_t most_rows; /* the first ones; 0 for all */
};

/* Leaves out a series of which nothing is known, and gives NULL if that leaves no chart. */
struct chart *report_chart(struct document *doc, const struct table *table,
                           const struct table_chart *about);
/* Bars of the gpu_hours, or if CPU is set or there are none of the cpu_hours, by the first column,
 * which is KEY_WORDS.
 */
void report_hours_chart(struct document *doc, const struct table *table, const char *key_words,
                        bool cpu, size_t most_rows);
/* What a chart calls a row whose key may be unknown. */
const char *report_category(const char *key);

/* Classes of GPU memory, by the sizes that GPUs come in. The first is 0; the last has no end. */
enum { VRAM_CLASSES = 11 };
size_t vram_class(double gib);
/* The last class ends at LARGEST_GIB. */
double vram_class_end_gib(size_t index, double largest_gib);
/* "0", "8-11", "over 80". */
const char *vram_class_name(struct arena *arena, size_t index);
