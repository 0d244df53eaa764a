/* --like: sizing a request from the user's own earlier jobs. */
#pragma once

#include "model/run.h"
#include "request/command.h"
#include "schedulers/submitter.h"

struct likeness {
    VECTOR(const struct run *) runs; /* the named ones first, then the latest */
    bool by_id;
    const char *name; /* of the earlier jobs; may be NULL */
    unsigned chosen;  /* enum chosen */
    const char *summary;
    struct table *sizing;
};

/* Finds the earlier jobs, and gives JOB their cores and GPUs. Call before the options apply. */
int like_read(struct request *request, const struct submitter *submitter, struct document *doc,
              struct job_request *job, struct likeness *likeness, struct error *err);
/* Sets the amounts that no option names. Call after the options apply. */
void like_size(const struct args *args, const struct submitter *submitter, struct job_request *job,
               struct likeness *likeness);
/* Shows what was chosen and why. */
void like_report(const struct likeness *likeness, struct document *doc);
