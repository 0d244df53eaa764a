/* Priorities from sprio, and fair shares from sshare. */
#include "schedulers/ranking.h"

#include "base/text.h"
#include "schedulers/slurm/scontrol.h"
#include "schedulers/slurm/slurm.h"
#include "schedulers/slurm/values.h"

#include <math.h>

static double real_in(char *text)
{
    double value = NAN;

    real_parse(text_trim(text), &value);
    return value;
}

/* "cpu=10,gres/gpu=250" */
static double sum_of(char *list)
{
    double sum = 0;

    for (char *item; (item = strsep(&list, ","));) {
        if (strchr(item, '='))
            sum += fmax(real_in(strchr(item, '=') + 1), 0);
    }
    return sum;
}

/* A job has a row for each of its partitions; the best counts. */
static void read_priorities(struct arena *arena, char *text, struct ranking *ranking)
{
    enum {
        ID,
        TOTAL,
        SHARE,
        AGE,
        SIZE,
        PARTITION,
        QOS,
        RESOURCES,
        NICE,
        SITE,
        ASSOCIATION,
        FIELDS
    };

    for (char *line; (line = strsep(&text, "\n"));) {
        struct job_priority **best;
        char *fields[FIELDS];

        if (text_cut(line, '|', fields, FIELDS) != FIELDS || isnan(real_in(fields[TOTAL])))
            continue;
        best =
            (struct job_priority **)map_place(arena, &ranking->priorities, text_trim(fields[ID]));
        if (*best && (*best)->total >= real_in(fields[TOTAL]))
            continue;
        *best = ARENA_NEW(arena, struct job_priority);
        **best = (struct job_priority){
            real_in(fields[TOTAL]),
            {[PART_SHARE] = real_in(fields[SHARE]),
             [PART_AGE] = real_in(fields[AGE]),
             [PART_SIZE] = real_in(fields[SIZE]),
             [PART_PARTITION] = real_in(fields[PARTITION]),
             [PART_QOS] = real_in(fields[QOS]),
             [PART_RESOURCES] = sum_of(fields[RESOURCES]),
             [PART_NICE] = -real_in(fields[NICE]),
             [PART_SITE] = real_in(fields[SITE]) + real_in(fields[ASSOCIATION])},
        };
    }
}

/* The rows are a tree, each indented by one space more than its account. */
static void read_shares(struct arena *arena, char *text, struct ranking *ranking)
{
    enum { ACCOUNT, USER, USE, SHARE, FIELDS };
    text_list above = {0};

    for (char *line; (line = strsep(&text, "\n"));) {
        size_t depth = strspn(line, " ");
        char *fields[FIELDS];
        struct share share;

        if (text_cut(line, '|', fields, FIELDS) != FIELDS)
            continue;
        share = (struct share){slurm_text(text_trim(fields[USER])), text_trim(fields[ACCOUNT]),
                               real_in(fields[SHARE]), real_in(fields[USE]) / HOUR_S};
        if (!share.user && depth <= above.count) {
            share.parent = depth ? above.items[depth - 1] : NULL;
            above.count = depth;
            *VECTOR_PUSH(arena, above) = share.account;
        }
        if (!share.user && text_equal(share.account, "root"))
            ranking->all_use = share.use;
        *VECTOR_PUSH(arena, ranking->shares) = share;
    }
}

/* Both refuse where jobs simply start in the order of submission, and sshare without accounting. */
int slurm_rank(struct runner *runner, struct ranking *ranking, struct error *err)
{
    struct call priorities = slurm_call(
        "priorities", WORDS("sprio", "-h", "-o", "%i|%Y|%F|%A|%J|%P|%Q|%T|%N|%S|%B"), true);
    struct call shares = slurm_call(
        "shares", WORDS("sshare", "-a", "-n", "-P", "-o", "Account,User,RawUsage,FairShare"), true);
    struct call config = slurm_call("config", WORDS("scontrol", "show", "config"), true);

    *ranking = (struct ranking){"fair share", false, "billing hours", UNKNOWN, NAN};
    if (runner_run(runner, (struct call *[]){&priorities, &shares, &config}, 3, err) < 0)
        return -1;
    if (!priorities.process.failure)
        read_priorities(runner->arena, priorities.process.out, ranking);
    if (!shares.process.failure)
        read_shares(runner->arena, shares.process.out, ranking);
    slurm_duration(scontrol_setting(runner->arena, config.process.out, "PriorityDecayHalfLife"),
                   MINUTE_S, &ranking->half_life_s);
    return 0;
}
