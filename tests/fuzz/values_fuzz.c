/* Numbers, sizes, durations, times and other people's text. */
#include "fuzz.h"

#include "base/clock.h"
#include "base/text.h"
#include "base/utf8.h"
#include "schedulers/slurm/values.h"

#include <string.h>

void fuzz_one(struct arena *arena, char *text, size_t length)
{
    const char *clean = utf8_clean(arena, text);
    char utc[TIME_TEXT_BYTES];
    int64_t value;

    if (bytes_parse(text, MIB, &value) == 0)
        bytes_format(arena, value);
    if (slurm_duration(text, MINUTE_S, &value) == 0)
        duration_format(arena, value);
    if (slurm_count(text, &value) == 0)
        count_format(arena, value);
    if (time_parse_typed(text, 1790000000, &value) == 0)
        time_format_utc(value, utc);
    if (strpbrk(clean, "\033\n\r\a") || !text_equal(clean, utf8_clean(arena, clean)))
        BUG("cleaned text is not clean");
    if (utf8_width(utf8_shorten(arena, clean, length % 9, false)) > length % 9)
        BUG("shortened text is too wide");
    utf8_wrap(arena, clean, length % 9);
    text_nearest(text, &(text_list){&clean, 1, 1});
}
