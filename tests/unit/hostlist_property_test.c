#include "unit.h"

#include "base/map.h"
#include "model/hostlist.h"

static unsigned next_below(uint64_t *seed, unsigned bound)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)(*seed >> 33) % bound;
}

TEST(any_set_of_names_survives_a_round_trip)
{
    static const char *const prefixes[] = {"gpu", "gpu-", "r1n", "r2n", "", "a100-"};

    for (uint64_t round = 0; round < 500; round++) {
        text_list names = {0}, again = {0};
        struct map distinct = {0};
        uint64_t seed = round;
        struct error err;

        for (unsigned left = next_below(&seed, 60); left; left--) {
            const char *prefix = prefixes[next_below(&seed, ARRAY_LEN(prefixes))];
            int width = (int)next_below(&seed, 4);
            unsigned number = next_below(&seed, 14) + 90 * next_below(&seed, 2);
            const char *name = arena_printf(arena, "%s%0*u%s", prefix, width, number,
                                            next_below(&seed, 9) ? "" : "-ib");

            *VECTOR_PUSH(arena, names) = name;
            map_add(arena, &distinct, name);
        }
        assert_int_equal(hostlist_expand(arena, hostlist_compress(arena, &names), &again, &err), 0);
        assert_int_equal(again.count, distinct.count);
        VECTOR_EACH (name, again)
            assert_non_null(map_get(&distinct, *name));
    }
}

UNIT_MAIN(UNIT_TEST(any_set_of_names_survives_a_round_trip))
