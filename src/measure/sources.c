#include "measure/sources.h"

#include "base/text.h"

/* The most trusted first. Any other name is a scheduler's own accounting, which comes last: it
 * samples seldom, and sees only what it started itself. */
static const char *const ranked_sources[] = {
    "recorder",   /* the same as the next, more often, and with exact totals */
    "prometheus", /* each node and each GPU, over time */
    "jobstats",   /* each node and each GPU */
    "unity",      /* a monitor's sums for the whole job; see import/unity.sql */
};

static size_t rank_of(const char *source)
{
    size_t rank = 0;

    while (rank < ARRAY_LEN(ranked_sources) && !text_equal(ranked_sources[rank], source))
        rank++;
    return rank + !source;
}

bool source_outranks(const char *a, const char *b)
{
    return rank_of(a) < rank_of(b);
}
