#include "unit.h"

#include "base/quantile.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_VALUES = 60, ROUNDS = 2000 };

static int rising(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

TEST(a_quantile_lies_between_its_neighbours_in_sorted_order)
{
    GRand *random = g_rand_new_with_seed(1);

    for (int round = 0; round < ROUNDS; round++) {
        size_t count = (size_t)g_rand_int_range(random, 1, MOST_VALUES);
        double values[MOST_VALUES], sorted[MOST_VALUES];

        for (size_t i = 0; i < count; i++)
            sorted[i] = values[i] = g_rand_int_range(random, 0, round % 2 ? 4 : 1000);
        qsort(sorted, count, sizeof(*sorted), rising);
        for (size_t quarter = 0; quarter <= 4; quarter++) {
            size_t below = quarter * (count - 1) / 4, rest = quarter * (count - 1) % 4;
            double step = rest ? (sorted[below + 1] - sorted[below]) * (double)rest / 4 : 0;

            assert_true(quantile_of(values, count, (double)quarter / 4) == sorted[below] + step);
        }
        memcpy(values, sorted, count * sizeof(*values));
        quantile_of(values, count, 0.3);
        assert_memory_equal(values, sorted, count * sizeof(*values));
    }
    g_rand_free(random);
    assert_true(isnan(quantile_of(NULL, 0, 0.5)));
}

UNIT_MAIN(UNIT_TEST(a_quantile_lies_between_its_neighbours_in_sorted_order))
