#include "schedulers/slurm/sacct_ending.h"

#include "base/text.h"
#include "model/job.h"
#include "schedulers/slurm/sacct_durations.h"
#include "schedulers/slurm/sacct_row.h"

#include <ctype.h>
#include <string.h>

static size_t count_colons(const char *text)
{
    size_t count = 0;

    for (; *text; text++)
        count += *text == ':';
    return count;
}

/* "10:00:0", or "10:00" and "2026-03-01" where an earlier row had all three parts. */
static bool is_cut_clock(const char *text, const char *earlier)
{
    const char *colon = strrchr(text, ':');

    if (colon && strspn(colon + 1, "0123456789") < 2)
        return true;
    return isdigit((unsigned char)*text) && !strchr(text, '.') && count_colons(earlier) == 2 &&
           count_colons(text) < 2;
}

/* What is left of a cut value reads as far less than the time from start to end. */
static enum sacct_ending elapsed_ending(const struct reading *reading, const struct sacct_row *row,
                                        enum sacct_field field, const char *earlier)
{
    int64_t span_s = sacct_row_span_s(reading, row), elapsed_s;
    const char *text = row->values[field];
    struct error ignored;

    if (!known(span_s))
        return (!*text && *earlier) || is_cut_clock(text, earlier) ? ENDING_CUT : ENDING_WHOLE;
    if (is_cut_clock(text, earlier) || sacct_row_elapsed(row, &elapsed_s, &ignored) < 0 ||
        (known(elapsed_s) && elapsed_s < span_s / 2))
        return ENDING_CUT_ELAPSED;
    return ENDING_WHOLE;
}

static bool is_cut_state(struct arena *arena, const char *text)
{
    text_list words = job_state_words(arena);

    VECTOR_EACH (word, words) {
        if (text_equal(*word, text))
            return false;
    }
    VECTOR_EACH (word, words) {
        if (text_starts(*word, text))
            return strlen(text) > 2 || !job_state_word(text);
    }
    return false;
}

static bool is_cut(struct arena *arena, enum sacct_field field, const char *text,
                   const char *earlier)
{
    size_t length = strlen(text), earlier_length = strlen(earlier);

    switch (sacct_fields[field].shape) {
    case SHAPE_STATE:
        return is_cut_state(arena, text);
    case SHAPE_RESOURCES: /* Slurm ends a request or an allocation with its nodes */
        return length && (!strchr(strrchr(text, ',') ? strrchr(text, ',') : text, '=') ||
                          strchr("=,", text[length - 1]) ||
                          (strstr(earlier, "node=") && !strstr(text, "node=")));
    case SHAPE_FIGURE: /* "61" for "61G" */
        return (field != SACCT_EXIT_CODE && is_cut_clock(text, earlier)) ||
               (length && *text != '0' && isdigit((unsigned char)text[length - 1]) &&
                (field == SACCT_MAX_RSS || field == SACCT_REQ_MEM) && earlier_length &&
                isalpha((unsigned char)earlier[earlier_length - 1]));
    default:
        return false;
    }
}

enum sacct_ending sacct_ending_of(struct arena *arena, const struct reading *reading,
                                  const struct sacct_row *row, enum sacct_field field,
                                  const char *earlier)
{
    if (field == SACCT_UNUSED || !row->values[field])
        return ENDING_WHOLE;
    if (field == SACCT_ELAPSED || field == SACCT_ELAPSED_RAW)
        return elapsed_ending(reading, row, field, earlier);
    return is_cut(arena, field, row->values[field], earlier) ? ENDING_CUT : ENDING_WHOLE;
}
