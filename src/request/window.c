#include "request/window.h"

#include "base/clock.h"

#include <math.h>

const struct param_group window_params = {
    "Window",
    (const struct param[]){
        {"days-back", PARAM_NUMBER, "N", .help = "the last N days, or the N days before --until"},
        {"since", PARAM_TIME, "TIME", .help = "from this time: 2026-03-01, yesterday, '3d ago'"},
        {"until", PARAM_TIME, "TIME", .help = "up to this time, which is not included"},
        {"all", PARAM_SWITCH, .help = "all of the history, and jobs without dates"},
        {0},
    },
};

int request_window(const struct request *request, int64_t default_days, struct window *window,
                   struct error *err)
{
    const struct args *args = &request->args;
    bool has_days = args_given(args, "days-back");
    double days = has_days ? args_number(args, "days-back") : (double)default_days;
    int64_t end;

    *window = (struct window){args_time(args, "since", request->now),
                              args_time(args, "until", request->now)};
    if (args_switch(args, "all")) {
        if (has_days || known(window->since) || known(window->until))
            return error_usage(err, "--all cannot go with --days-back, --since or --until");
        return 0;
    }
    if (has_days && known(window->since))
        return error_usage(err, "--days-back cannot go with --since");
    if (has_days && days == 0)
        return error_usage(err, "--days-back must be more than 0");
    end = known_or(window->until, request->now);
    if (!known(window->since) && days > 0)
        window->since = (int64_t)fmax((double)end - days * (double)DAY_S, 0);
    if (known(window->since))
        window->until = known_or(window->until, request->now + 1); /* this very second counts */
    if (known(window->since) && window->since >= window->until)
        return error_usage(err, "--since (%s) must be before %s",
                           time_format(request->arena, window->since),
                           args_given(args, "until") ? "--until" : "the present");
    return 0;
}

const char *window_describe(struct arena *arena, const struct window *window)
{
    if (known(window->since))
        return arena_printf(arena, "%s to %s", time_format(arena, window->since),
                            time_format(arena, window->until));
    if (known(window->until))
        return arena_printf(arena, "up to %s", time_format(arena, window->until));
    return "all of the history";
}
