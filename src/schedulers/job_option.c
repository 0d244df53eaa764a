#include "schedulers/job_option.h"

#include "base/text.h"
#include "schedulers/scheduler.h"

#include <inttypes.h>

static const char *clock_text(struct arena *arena, int64_t seconds)
{
    return arena_printf(arena, "%s%02" PRId64 ":%02" PRId64 ":00",
                        seconds >= DAY_S ? arena_printf(arena, "%" PRId64 "-", seconds / DAY_S)
                                         : "",
                        seconds % DAY_S / HOUR_S, seconds % HOUR_S / MINUTE_S);
}

const char *job_option_text(struct arena *arena, const char *scheduler, enum job_setting setting,
                            int64_t amount, const char *gpu_type)
{
    const struct scheduler *named = scheduler_named(scheduler);
    const char *option = named ? named->wording->options[setting] : NULL;

    if (!option || !known(amount) || (setting == SETTING_GPU_TYPE && !gpu_type))
        return NULL;
    if (setting == SETTING_GPUS && amount == 0 && named->wording->no_gpus)
        return named->wording->no_gpus;
    if (strstr(option, "{clock}"))
        return text_replace(arena, option, "{clock}", clock_text(arena, amount));
    if (strstr(option, "{gib}"))
        return text_replace(arena, option, "{gib}", arena_printf(arena, "%" PRId64, amount / GIB));
    option = text_replace(arena, option, "{}", arena_printf(arena, "%" PRId64, amount));
    return gpu_type ? text_replace(arena, option, "{type}", gpu_type) : option;
}
