/* What the Markdown, HTML and SVG renderers share, so that they say the same things. */
#pragma once

#include "document/cell_text.h"
#include "document/document.h"

#include <stdio.h>

/* Adds TEXT, cleaned and escaped for the content or a quoted attribute of HTML or XML. */
void markup_add_text(struct arena *arena, struct buffer *out, const char *text);
/* Adds <TAG ATTRIBUTES>TEXT</TAG>. ATTRIBUTES is the caller's own markup, or NULL. */
void markup_add_element(struct arena *arena, struct buffer *out, const char *tag,
                        const char *attributes, const char *text);
/* Writes the buffer and empties it. */
void markup_flush(struct buffer *text, FILE *out);

const char *markup_title(const struct document *doc);
/* The document's facts, and then when it was made. */
fact_list markup_facts(const struct document *doc);
const char *markup_column_title(struct arena *arena, const struct column *column);
/* The heading of a table, or of a figure of several charts: its own title, or one that is made up
 * if nothing else tells it from its neighbours. Else NULL. */
const char *markup_block_title(const struct section *section, const struct block *block);
