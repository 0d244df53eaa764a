/* Where a command's answer goes: standard output or a file, with notes on standard error. */
#pragma once

#include "document/render.h"
#include "request/command.h"

/* The format that --format, --json, --csv or the ending of --output asks for. */
int output_renderer(const struct args *args, const struct renderer **renderer, struct error *err);
/* Renders the document as ARGS say, and prints its notes. */
int output_document(const struct args *args, const struct document *doc, struct error *err);
/* Whole or not at all, and never in place of an input. */
int output_to_file(const char *path, const struct renderer *renderer, const struct document *doc,
                   const struct render_options *options, struct error *err);
/* Shows the document on standard error, before a question. */
int output_to_person(const struct document *doc, struct error *err);
/* One line on standard error, safe for a terminal. */
void output_message(struct arena *arena, const char *prefix, const char *text);
/* Flushes standard output, and reports a full disk or a closed pipe. */
int output_finish(struct error *err);
