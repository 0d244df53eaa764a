/* History files of every kind, told apart by their content. docs/history.md lists them. */
#pragma once

#include "import/intake.h"

/* Sends the file's runs to the intake, under a new tally. PATH "-" is standard input. A file of
 * another kind, or without a readable job, is an error. Errors name the file. */
int intake_file(struct intake *intake, const char *path, struct error *err);

/* Makes, or adds to, the store at STORE_PATH from one file and, unless SNAPSHOT is NULL, its nodes.
 * The nodes count as seen from the first run on. */
int store_ingest_file(const char *store_path, const char *path, const struct snapshot *snapshot,
                      int64_t now, struct error *err);
/* The nodes that a made-up cluster lacks now have been out of service for this long. */
#define MADE_UP_OUTAGE_S (9 * DAY_S)
