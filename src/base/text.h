/* Comparing, splitting and guessing at plain text. NULL stands for unknown text throughout. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>
#include <string.h>

/* Inline, as readers call it millions of times and mostly on text that differs at once. */
static inline bool text_equal(const char *a, const char *b)
{
    return a && b ? *a == *b && strcmp(a, b) == 0 : a == b;
}

bool text_starts(const char *text, const char *prefix);
bool text_ends(const char *text, const char *suffix);
/* What follows PREFIX, or NULL if TEXT does not start with it. */
const char *text_after(const char *text, const char *prefix);
/* Orders runs of digits by value, so gpu9 comes before gpu10. NULL comes last. */
int text_compare(const char *a, const char *b);
/* Sorts with text_compare(). */
void text_list_sort(text_list *list);

/* Cuts white space off both ends, in place. */
char *text_trim(char *text);
/* Cuts TEXT at each SEPARATOR. Stores up to MAX fields and returns how many there are. */
size_t text_cut(char *text, char separator, char **fields, size_t max);
/* Trimmed copies of the items; empty ones are left out. */
text_list text_split(struct arena *arena, const char *text, char separator);
char *text_join(struct arena *arena, const text_list *items, const char *separator);
/* "a, b, c and 4 more", where MOST is 3. */
const char *text_join_some(struct arena *arena, const text_list *items, size_t most);
/* Copies of the lines, without their line breaks. */
text_list text_lines(struct arena *arena, const char *text);
/* Copies with the ASCII letters in that case. */
char *text_upper(struct arena *arena, const char *text);
char *text_lower(struct arena *arena, const char *text);
/* TEXT with WITH in place of every PART, which must not be empty. */
const char *text_replace(struct arena *arena, const char *text, const char *part, const char *with);
/* Whether the comma list LIST has ITEM, and whether two comma lists share one. */
bool text_in_list(const char *list, const char *item);
bool text_lists_meet(const char *a, const char *b);

/* "" for 1 and "s" for any other count. */
const char *text_plural(long long count);
/* The candidate that a person who typed TYPED most likely meant, or NULL. */
const char *text_nearest(const char *typed, const text_list *candidates);
/* "; did you mean 'NEAREST'?" to end a message with, or "". */
const char *text_suggest(struct arena *arena, const char *typed, const text_list *candidates);
