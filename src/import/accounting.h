/* Runs straight from a scheduler's accounting, a bounded window at a time. */
#pragma once

#include "import/intake.h"

struct accounting {
    struct intake *intake;
    const struct feed *feed;
    struct feed_session session;
    int64_t window_s, longest_window_s;
};

extern const struct config_key accounting_config_keys[];

/* Begins the intake's tally, and learns the cluster's name and nodes where it can. */
int accounting_open(struct intake *intake, const struct scheduler *scheduler, struct runner *runner,
                    struct accounting *live, struct error *err);
/* These only send runs to the intake. */
int accounting_read(struct accounting *live, int64_t since, int64_t until, struct error *err);
int accounting_read_jobs(struct accounting *live, const text_list *numbers, struct error *err);

/* Brings the intake's store up to the present, committing each window. It goes back to SINCE; if
 * that is UNKNOWN, as far as it ever went. What it has is fetched again only with REFRESH. */
int accounting_ingest(struct accounting *live, int64_t since, bool refresh, struct error *err);
