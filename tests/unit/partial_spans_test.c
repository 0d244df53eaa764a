#include "unit.h"

#include "store/partial_spans.h"

#include <glib.h>

enum { MOMENTS = 30, WHOLE = 1 << 0 };
static const char *const views[] = {NULL, "ann's", "bo's"};

static int times_covered(const fetched_spans *spans, int64_t moment)
{
    int times = 0;

    VECTOR_EACH (span, *spans)
        times += span->since <= moment && moment < span->until;
    return times;
}

/* The oracle keeps, for each moment, a bit for each view that has fetched it. */
TEST(a_view_is_sent_back_once_to_just_the_time_that_it_can_add_to)
{
    for (guint32 seed = 0; seed < 300; seed++) {
        GRand *random = g_rand_new_with_seed(seed);
        unsigned seen_by[MOMENTS] = {0};
        struct store store = {0};

        for (int ingest = 0; ingest < 8; ingest++) {
            int since = g_rand_int_range(random, 0, MOMENTS);
            int until = g_rand_int_range(random, since, MOMENTS);
            int view = g_rand_int_range(random, 0, ARRAY_LEN(views));

            store_add_fetched(arena, &store,
                              (struct fetched_span){"slurm", "c", since, until, views[view]});
            for (int moment = since; moment < until; moment++)
                seen_by[moment] |= 1U << view;
        }
        g_rand_free(random);
        for (size_t view = 0; view < ARRAY_LEN(views); view++) {
            fetched_spans unseen = partial_spans_unseen(
                arena, &store, (struct fetched_span){"slurm", "c", 0, MOMENTS, views[view]});

            for (int moment = 0; moment < MOMENTS; moment++)
                assert_int_equal(times_covered(&unseen, moment),
                                 seen_by[moment] && !(seen_by[moment] & (WHOLE | 1U << view)));
        }
    }
}

UNIT_MAIN(UNIT_TEST(a_view_is_sent_back_once_to_just_the_time_that_it_can_add_to))
