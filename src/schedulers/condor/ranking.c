/* User priorities, from the negotiator. */
#include "schedulers/ranking.h"

#include "base/text.h"
#include "schedulers/condor/condor.h"

#include <math.h>

/* A submitter is "user@domain" or "group.user@domain"; either part may have dots of its own, so the
 * name stays whole. */
int condor_rank(struct runner *runner, struct ranking *ranking, struct error *err)
{
    enum { NAME, PRIORITY, FACTOR, FIELDS };
    struct call users = {"user-priorities",
                         {.argv = WORDS("condor_userprio", "-allusers", "-af:t", "Name", "Priority",
                                        "PriorityFactor")},
                         false};
    struct call half_life = {
        "half-life",
        {.argv = WORDS("condor_config_val", "-negotiator", "PRIORITY_HALFLIFE")},
        true};
    double seconds;

    *ranking = (struct ranking){"user priority", true, "cores", UNKNOWN, NAN};
    if (runner_run(runner, (struct call *[]){&users, &half_life}, 2, err) < 0)
        return -1;
    if (real_parse(text_trim(half_life.process.out), &seconds) == 0 && seconds > 0 &&
        seconds < INT32_MAX)
        ranking->half_life_s = llround(seconds);
    for (char *text = users.process.out, *line; (line = strsep(&text, "\n"));) {
        double priority, factor;
        char *fields[FIELDS];

        if (text_cut(line, '\t', fields, FIELDS) == FIELDS && strchr(fields[NAME], '@') &&
            real_parse(fields[PRIORITY], &priority) == 0 &&
            real_parse(fields[FACTOR], &factor) == 0 && factor > 0)
            *VECTOR_PUSH(runner->arena, ranking->shares) =
                (struct share){strsep(&fields[NAME], "@"), NULL, priority, priority / factor};
    }
    return 0;
}
