/* The formats that a document can be written in. */
#pragma once

#include "document/document.h"

#include <stdio.h>

struct render_options {
    size_t width;  /* of the terminal; 0 if there is no limit */
    size_t height; /* likewise */
    bool colour;
    bool ascii;
};

struct renderer {
    const char *name;
    const char *endings; /* a comma list of file endings, without dots */
    const char *media_type;
    /* Fails only over the document; the caller checks the stream for write errors. */
    int (*render)(const struct document *doc, const struct render_options *options, FILE *out,
                  struct error *err);
};

/* Ends in NULL. */
extern const struct renderer *const renderers[];
extern const struct renderer terminal_renderer, csv_renderer, tsv_renderer, json_renderer,
    markdown_renderer, html_renderer, svg_renderer;

/* Renders into memory, which belongs to the arena. */
int render_to_text(struct arena *arena, const struct renderer *renderer, const struct document *doc,
                   const struct render_options *options, char **text, struct error *err);
/* NULL if there is none. */
const struct renderer *renderer_named(const char *name);
const struct renderer *renderer_for_file(const char *path);
/* Fails if the ending of PATH promises what no renderer writes, such as a PNG image. */
int renderer_check_ending(const char *path, struct error *err);
