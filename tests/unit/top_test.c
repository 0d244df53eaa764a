#include "unit.h"

#include "tui/listing.h"
#include "tui/pace.h"
#include "tui/screen.h"

TEST(asking_slows_down_when_idle_slow_or_failing_and_is_never_hasty)
{
    static const struct {
        struct pace pace;
        int pause_s;
    } cases[] = {
        {{10}, 10},
        {{1}, 10},
        {{10, .idle_s = 60}, 10},
        {{10, .idle_s = 600}, 100},
        {{10, .idle_s = 86400}, 600},
        {{3600, .idle_s = 86400}, 3600},
        {{10, .call_s = 20}, 80},
        {{10, .failures = 1}, 10},
        {{10, .failures = 3}, 40},
        {{10, .failures = 999}, 80},
    };

    for (size_t i = 0; i < ARRAY_LEN(cases); i++)
        assert_int_equal((int)pace_pause_s(&cases[i].pace), cases[i].pause_s);
}

/* Rows named a, b, c and so on. */
static struct table *table_of(const int64_t *gpus, size_t count)
{
    static const struct column columns[] = {{"user", COLUMN_TEXT}, {"gpus", COLUMN_COUNT}};
    struct table *table = table_create(arena, "holders", columns, ARRAY_LEN(columns));

    for (size_t i = 0; i < count; i++) {
        table_put_text(table, arena_printf(arena, "%c", (char)('a' + i)));
        table_put_integer(table, gpus[i]);
    }
    return table;
}

static const char *order_of(const struct listing *listing)
{
    char *order = arena_alloc(arena, listing->count + 1);

    for (size_t i = 0; i < listing->count; i++)
        order[i] = *table_text(listing->table, listing->rows[i], "user");
    return order;
}

TEST(unknown_sorts_last_and_the_selection_follows_its_row)
{
    struct listing listing = {"user,gpus", "gpus", true};
    const struct sieve all = {""};

    listing_load(&listing, table_of((const int64_t[]){UNKNOWN, 0, 8, 8}, 4), &all);
    assert_string_equal(order_of(&listing), "cdba");
    listing_sort(&listing, 0, &all);
    assert_string_equal(order_of(&listing), "bcda");

    cursor_move(&listing.cursor, SCREEN_DOWN, listing.count);
    listing_load(&listing, table_of((const int64_t[]){1, 2, 9, 3}, 4), &all);
    assert_string_equal(order_of(&listing), "abdc");
    assert_int_equal(listing.cursor.at, 3);

    listing_sift(&listing, &(struct sieve){"D"});
    assert_string_equal(order_of(&listing), "d");
    listing_free(&listing);
}

UNIT_MAIN(UNIT_TEST(asking_slows_down_when_idle_slow_or_failing_and_is_never_hasty),
          UNIT_TEST(unknown_sorts_last_and_the_selection_follows_its_row))
