#include "unit.h"

#include "assess/waste/wait_line.h"

#include <string.h>

enum { PEOPLE = 9, SECONDS = 4000, WAITS = 700, QUESTIONS = 300 };

static int64_t draw(uint64_t *seed, int64_t below)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (int64_t)(*seed >> 33) % below;
}

/* Against a count second by second, over enough waits for several checkpoints. */
TEST(cover_is_the_seconds_in_which_others_waited)
{
    static bool waiting[PEOPLE][2 * SECONDS];
    struct wait_line line = {0};
    uint64_t seed = 1;

    for (int64_t i = 0, from = 50; i < WAITS; i++, from += draw(&seed, 10)) {
        struct wait wait = {(size_t)draw(&seed, PEOPLE), from,
                            from + 1 + draw(&seed, i % 200 ? 8 : 900)};

        wait_line_add(arena, &line, wait);
        memset(&waiting[wait.person][wait.from], true, (size_t)(wait.to - wait.from));
    }
    wait_line_close(arena, &line);
    assert_true(line.checkpoints.count > 3);
    for (int i = 0; i < QUESTIONS; i++) {
        struct wait span = {(size_t)draw(&seed, PEOPLE), draw(&seed, SECONDS), 0};
        uint64_t marks[PEOPLE] = {0}, expected_marks[PEOPLE] = {0};
        int64_t expected_s = 0;

        span.to = span.from + 1 + draw(&seed, i % 2 ? 20 : 1000);
        for (int64_t second = span.from; second < span.to; second++) {
            bool anyone = false;

            for (size_t person = 0; person < PEOPLE; person++) {
                if (person != span.person && waiting[person][second]) {
                    anyone = true;
                    expected_marks[person] = 4;
                }
            }
            expected_s += anyone;
        }
        assert_int_equal(wait_line_cover(&line, span, 4, marks), expected_s);
        assert_memory_equal(marks, expected_marks, sizeof(marks));
    }
}

UNIT_MAIN(UNIT_TEST(cover_is_the_seconds_in_which_others_waited))
