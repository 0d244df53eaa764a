#include "request/window.h"

#include "base/clock.h"

#include <math.h>

const struct param_group window_params = {
    "Window",
    (const struct param[]){
        {"days-back", PARAM_NUMBER, "N", .help = "the last N days, or the N days before --until"},
        {"since", PARAM_TIME, "TIME",
         .help = "from this time: 2026-03-01, 2026-Q4, 'last month', '3d ago'"},
        {"until", PARAM_TIME, "TIME", .help = "up to this time, which is not included"},
        {"period", PARAM_TEXT, "NAME",
         .help = "the whole of 2026, 2026-Q4, 2026-11, 2026-W48, 'last month' or 'this week'"},
        {"all", PARAM_SWITCH, .help = "all of the history, and jobs without dates"},
        {0},
    },
};

bool request_names_window(const struct request *request)
{
    const struct args *args = &request->args;

    return args_given(args, "days-back") || args_given(args, "since") ||
           args_given(args, "until") || args_given(args, "period") || args_switch(args, "all");
}

/* "--since 2026-Q4 --until 2026-Q4" can only mean all of that quarter. */
static bool spans_one_period(const struct request *request, struct named_period *period)
{
    const char *since = args_text(&request->args, "since"),
               *until = args_text(&request->args, "until");
    struct named_period last;

    return since && until && period_parse(since, request->now, period) == 0 &&
           period_parse(until, request->now, &last) == 0 && period->since == last.since &&
           period->until == last.until && period->unit != PERIOD_DAY;
}

static int named_window(const struct request *request, struct window *window, struct error *err)
{
    const struct args *args = &request->args;
    const char *name = args_text(args, "period");
    struct named_period period;

    if (args_given(args, "days-back") || args_given(args, "since") || args_given(args, "until") ||
        args_switch(args, "all"))
        return error_usage(err, "--period cannot go with --days-back, --since, --until or --all");
    if (period_parse(name, request->now, &period) < 0)
        return error_usage(err,
                           "--period takes a period such as 2026, 2026-Q4, 2026-11, 2026-W48 or "
                           "'last month', not '%s'",
                           name);
    *window = (struct window){period.since, period.until};
    return 0;
}

int request_window(const struct request *request, int64_t default_days, struct window *window,
                   struct error *err)
{
    const struct args *args = &request->args;
    bool has_days = args_given(args, "days-back");
    double days = has_days ? args_number(args, "days-back") : (double)default_days;
    struct named_period period;
    int64_t end;

    if (args_given(args, "period"))
        return named_window(request, window, err);
    *window = (struct window){args_time(args, "since", request->now),
                              args_time(args, "until", request->now)};
    if (spans_one_period(request, &period))
        window->until = period.until;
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
