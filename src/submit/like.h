/* --like: sizing a request from the user's own earlier jobs. */
#pragma once

#include "schedulers/submitter.h"
#include "views/command.h"

struct likeness {
    const char *name; /* of the earlier jobs; may be NULL */
    unsigned chosen;  /* enum chosen */
    const char *summary;
    struct table *sizing;
};

/* Changes the amounts in JOB that no option gives. */
int like_size(struct request *request, const struct submitter *submitter, struct document *doc,
              struct job_request *job, struct likeness *likeness, struct error *err);
/* Shows what was chosen and why. */
void like_report(const struct likeness *likeness, struct document *doc);
