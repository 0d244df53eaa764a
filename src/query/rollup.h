/* Rollups: sums of runs that a large store keeps for each of its files, so that a query scans only
 * the files at its window's edges.
 *
 * A query says `FROM summed('NAME')` and adds up what it gets, which is several rows for each key.
 * The rollup's query in query/rollups/ makes both the stored rows and those of whatever has to be
 * scanned: all of the window, if nothing usable is stored. Such a query names one rollup, and
 * unless that is of all files, reads the window's runs in no other way. */
#pragma once

#include "query/history.h"

/* Which runs a rollup's query reads. */
enum rollup_reach {
    REACH_OVERLAPPING, /* runs */
    REACH_COUNTED,     /* counted_runs; the irregular ones are left out of the stored sums */
    REACH_STARTED,     /* started_runs; has_started is one of its keys */
    REACH_COVERED,     /* runs, with their times held to the span that the history covers */
    REACH_NEAR,        /* site_runs; whoever reads it applies the filter on clusters */
    REACH_ALL,         /* filtered_runs */
};

struct rollup {
    const char *name;
    const char *query; /* its name in query/rollups/ */
    enum rollup_reach reach;
    const char *keys;    /* in place of THE_KEYS */
    const char *filters; /* the parts of a selection that those keys can apply */
    const char *rows;    /* in place of THE_ROWS, if the query has that */
    /* If all its other columns are sums, these: each year then also has a table NAME_in_all. */
    const char *year_keys;
};

/* What such a table has for stored_in. */
enum { STORED_IN_YEAR = -1 };

/* Ends in one without a name. */
extern const struct rollup rollups[];
/* The derived table of the runs that cannot be summed file by file, with all that is needed of
 * them. query/rollups/irregular.sql says which they are. */
#define IRREGULAR_RUNS "irregular_runs"

/* The SELECT of a rollup, which need not be one that is stored. */
const char *rollup_sql(struct arena *arena, const struct rollup *rollup);
/* A checksum of all that goes into its rows, other than the runs. ROLLUP is NULL for the irregular
 * runs. */
int rollup_recipe(struct history *history, const struct rollup *rollup,
                  const struct binding *bindings, int64_t *recipe, struct error *err);
/* Whether the configuration has this store keep rollups. */
bool rollups_are_wanted(const struct store *store, const struct config *config);

/* Whether the store has rollups, and this one can apply the history's selection. */
bool rollup_serves(const struct history *history, const char *name);

/* What a query has to scan for the window's runs. */
struct scan {
    store_file_list files;
    const char *more_sql; /* further runs; may be NULL */
};

/* Puts a query in the place of summed('NAME') in SQL, and takes out of SCAN what that has stored.
 * Where the store knows which runs were requeued, counted_runs looks only at those. */
int rollup_expand(struct history *history, const char **sql, const struct binding *bindings,
                  struct scan *scan, struct error *err);
/* A query for the stored rows that NAME has of the window's files, whatever the filters; NULL if
 * there are none. Their column stored_in is for rollup_file_name(). */
int rollup_stored_sql(struct history *history, const char *name, const char **sql,
                      struct error *err);
const char *rollup_file_name(const struct history *history, int64_t stored_in);
