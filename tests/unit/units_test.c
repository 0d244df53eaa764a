#include "unit.h"

#include "base/clock.h"

#include <stdlib.h>
#include <time.h>

struct example {
    const char *text;
    int64_t value; /* UNKNOWN if the text is refused */
};

#define CHECK(examples, parse)                                                 \
    for (size_t i = 0; i < ARRAY_LEN(examples); i++) {                         \
        const char *text = examples[i].text;                                   \
        int64_t value = UNKNOWN;                                               \
        int rc = parse;                                                        \
        if (value != examples[i].value || (rc < 0) == known(value))            \
            fail_msg("'%s' gave %lld, status %d", text, (long long)value, rc); \
    }

TEST(sizes_are_powers_of_1024)
{
    static const struct example examples[] = {
        {"64G", 68719476736}, {"1.5k", 1536},      {"2 MiB", 2097152}, {"3", 3145728},
        {"10B", 10},          {"", UNKNOWN},       {"-1G", UNKNOWN},   {"4X", UNKNOWN},
        {"4Gx", UNKNOWN},     {"99999P", UNKNOWN},
    };

    CHECK(examples, bytes_parse(text, MIB, &value));
}

TEST(durations_read_as_schedulers_and_people_write_them)
{
    static const struct example examples[] = {
        {"4:59", 299},     {"01:02:03", 3723}, {"2-00:00:01", 172801}, {"1-12", 129600},
        {"1-0:30", 88200}, {"8h", 28800},      {"1d12h", 129600},      {"90 min", 5400},
        {"30", 1800},      {"00:00.943", 1},   {"2-", UNKNOWN},        {"1:2:3:4", UNKNOWN},
        {"1h30", UNKNOWN}, {"h", UNKNOWN},     {"", UNKNOWN},          {"3 moons", UNKNOWN},
    };

    CHECK(examples, duration_parse(text, MINUTE_S, &value));
}

/* The values are from GNU date. */
TEST(times_without_a_zone_are_local)
{
    static const struct example examples[] = {
        {"2025-01-06T08:00:00", 1736168400},
        {"2025-07-01 9:31", 1751376660},
        {"2025-01-06T08:00:00Z", 1736150400},
        {"2025-01-06T08:00:00.123+05:30", 1736130600},
        {"2025-11-02T01:30:00", 1762061400}, /* the first of two */
        {"2024-02-29", 1709182800},
        {"1736150400", 1736150400},
        {"2025-02-29", UNKNOWN},
        {"2025-13-01", UNKNOWN},
        {"2025-01-06T24:00", UNKNOWN},
        {"20250106", UNKNOWN},
    };

    setenv("TZ", "EST5EDT,M3.2.0,M11.1.0", 1);
    tzset();
    CHECK(examples, time_parse(text, &value));
}

TEST(people_may_type_times_relative_to_now)
{
    static const struct example examples[] = {
        {"now", 1736150400},    {"today", 1736121600},     {"yesterday", 1736035200},
        {"3d ago", 1735891200}, {"now-7days", 1735545600}, {"2024-12", 1733011200},
        {"7:30", 1736148600},   {"soon", UNKNOWN},         {"2025-13", UNKNOWN},
    };

    setenv("TZ", "UTC0", 1);
    tzset();
    CHECK(examples, time_parse_typed(text, 1736150400, &value));
}

TEST(figures_are_formatted_for_people)
{
    char time[TIME_TEXT_BYTES];

    assert_string_equal(count_format(arena, -1234567), "-1,234,567");
    assert_string_equal(count_format(arena, 123), "123");
    assert_string_equal(count_format(arena, UNKNOWN), "-");
    assert_string_equal(real_format(arena, 59723.2011, 1), "59,723.2");
    assert_string_equal(real_format(arena, -0.01, 1), "0.0");
    assert_string_equal(bytes_format(arena, 3584 * MIB), "3.5G");
    assert_string_equal(bytes_format(arena, 128000 * MIB), "125G");
    assert_string_equal(duration_format(arena, 187260), "2d 4h");
    assert_string_equal(duration_format(arena, 0), "0s");
    time_format_utc(1736150400, time);
    assert_string_equal(time, "2025-01-06T08:00:00Z");
}

UNIT_MAIN(UNIT_TEST(sizes_are_powers_of_1024),
          UNIT_TEST(durations_read_as_schedulers_and_people_write_them),
          UNIT_TEST(times_without_a_zone_are_local),
          UNIT_TEST(people_may_type_times_relative_to_now),
          UNIT_TEST(figures_are_formatted_for_people))
