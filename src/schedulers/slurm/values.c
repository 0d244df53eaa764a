#include "schedulers/slurm/values.h"

#include "base/clock.h"
#include "base/text.h"

#include <string.h>

const char *slurm_text(const char *text)
{
    static const char *const no_value[] = {"N/A",     "(null)",        "None", "none",
                                           "Unknown", "None assigned", "n/a"};

    if (!text || !*text)
        return NULL;
    for (size_t i = 0; i < ARRAY_LEN(no_value); i++) {
        if (*text == *no_value[i] && strcmp(text, no_value[i]) == 0)
            return NULL;
    }
    return text;
}

int slurm_count(const char *text, int64_t *count)
{
    const char *at = text;
    int64_t lower, upper;

    if (!slurm_text(text)) {
        *count = UNKNOWN;
        return 0;
    }
    if (digits_scan(&at, &lower) == 0 &&
        (!*at || (*at == '-' && integer_parse(at + 1, &upper) == 0))) {
        *count = lower;
        return 0;
    }
    return bytes_parse(text, 1, count);
}

int slurm_time(const char *text, int64_t *time)
{
    if (!slurm_text(text) || text_equal(text, "0") || text_equal(text, "NONE")) {
        *time = UNKNOWN;
        return 0;
    }
    return time_parse(text, time);
}

int slurm_duration(const char *text, int64_t bare_unit_s, int64_t *seconds)
{
    if (!slurm_text(text) ||
        (*text > '9' &&
         text_in_list("UNLIMITED,INFINITE,infinite,Partition_Limit,NOT_SET,INVALID", text))) {
        *seconds = UNKNOWN;
        return 0;
    }
    return duration_parse(text, bare_unit_s, seconds);
}

/* Since 26.05, which brought Exclusive, an ordinary job has OverSubscribe=NO. */
bool slurm_is_exclusive(const char *exclusive, const char *over_subscribe)
{
    if (slurm_text(exclusive))
        return !text_equal(exclusive, "NO");
    return text_in_list("NO,USER,MCS", over_subscribe);
}

int64_t slurm_job_memory(int64_t bytes, int64_t nodes)
{
    return bytes > 0 && bytes == known_product(nodes > 0 ? nodes : 1, MIB) ? UNKNOWN : bytes;
}
