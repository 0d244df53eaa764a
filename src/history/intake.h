/* Gathers what readers send into the table `incoming`, and keeps count. */
#pragma once

#include "history/loader.h"
#include "schedulers/feed.h"

struct intake {
    struct run_sink sink;
    struct database *database;
    struct loader *loader;
    const char *source; /* being read, for messages */
    int64_t runs;
    int64_t rejected;
    const char *first_rejection; /* its source, line and cause */
};

int intake_open(struct database *database, struct intake *intake, struct error *err);
/* A file without a readable job is an error. */
int intake_file(struct intake *intake, const char *path, struct error *err);
int intake_feed(struct intake *intake, const struct feed *feed, struct runner *runner,
                int64_t since, int64_t until, struct error *err);
/* A sentence about the rows that could not be read, or NULL. */
const char *intake_warning(const struct intake *intake);
