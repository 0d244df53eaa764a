#include "schedulers/slurm/quotas.h"

#include "base/clock.h"
#include "base/text.h"
#include "schedulers/slurm/scontrol.h"
#include "schedulers/slurm/slurm.h"
#include "schedulers/slurm/values.h"

#include <ctype.h>
#include <strings.h>

struct reader {
    struct arena *arena;
    struct quotas *quotas;
    quota_list spending; /* of every user */
};

/* False for a resource that jobs are not known to hold, such as energy. */
static bool read_unit(struct arena *arena, const char *resource, size_t length,
                      enum quota_unit *unit, const char **name)
{
    static const char *const resources[] = {[UNIT_GPU] = "gres/gpu",
                                            [UNIT_CPU] = "cpu",
                                            [UNIT_BILLING] = "billing",
                                            [UNIT_NODE] = "node",
                                            [UNIT_MIB] = "mem"};
    size_t typed = strlen("gres/gpu:");

    *unit = UNIT_GPU;
    *name = length > typed && strncasecmp(resource, "gres/gpu:", typed) == 0
                ? arena_strndup(arena, resource + typed, length - typed)
                : NULL;
    for (enum quota_unit each = 0; !*name && each < ARRAY_LEN(resources); each++) {
        *unit = each;
        if (strlen(resources[each]) == length &&
            strncasecmp(resource, resources[each], length) == 0)
            return true;
    }
    return *name != NULL;
}

/* "500(12)", "N(12.5)" or "500". */
static void read_figures(const char *text, struct quota *quota)
{
    const char *used = text + strcspn(text, "(, ");

    quota->most = UNKNOWN;
    quota->used = 0;
    digits_scan(&text, &quota->most);
    if (*used++ == '(')
        digits_scan(&used, &quota->used);
}

/* The figures of KEY in RECORD, such as "cpu=N(16),gres/gpu=500(12)", as copies of MODEL. */
static quota_list read_list(struct arena *arena, const char *record, const char *key,
                            struct quota model)
{
    const char *item = scontrol_word(arena, record, key);
    quota_list found = {0};

    for (; item && *item; item += strcspn(item, ","), item += *item == ',') {
        size_t length = strcspn(item, "=,");

        if (item[length] != '=')
            continue;
        read_figures(item + length + 1, &model);
        if ((known(model.most) || model.used) &&
            read_unit(arena, item, length, &model.unit, &model.name))
            *VECTOR_PUSH(arena, found) = model;
    }
    return found;
}

static quota_list add_limits(struct reader *reader, const char *record, const char *key,
                             struct quota holder, enum quota_kind kind, enum cap_scope scope)
{
    quota_list found;

    holder.kind = kind;
    holder.scope = scope;
    found = read_list(reader->arena, record, key, holder);
    VECTOR_EACH (quota, found) {
        if (known(quota->most))
            *VECTOR_PUSH(reader->arena, reader->quotas->limits) = *quota;
    }
    return found;
}

static bool is_same_unit(const struct quota *a, const struct quota *b)
{
    return a->unit == b->unit && text_equal(a->name, b->name);
}

static void add_budgets(struct reader *reader, const char *record, struct quota holder)
{
    quota_list running =
        add_limits(reader, record, "GrpTRESRunMins", holder, QUOTA_RUNNING, CAP_GROUP);
    quota_list spent = read_list(reader->arena, record, "GrpTRESMins", holder);
    const char *wall = scontrol_word(reader->arena, record, "GrpWall");

    if (wall) {
        holder.unit = UNIT_JOB;
        read_figures(wall, &holder);
        *VECTOR_PUSH(reader->arena, spent) = holder;
    }
    VECTOR_EACH (quota, spent) {
        VECTOR_EACH (other, running)
            quota->running = is_same_unit(quota, other) ? other->used : quota->running;
        if (known(quota->most))
            *VECTOR_PUSH(reader->arena, reader->quotas->limits) = *quota;
        if (quota->user && quota->used)
            *VECTOR_PUSH(reader->arena, reader->spending) = *quota;
    }
}

/* Names come with their number, as in "alice(61001)". */
static const char *name_in(struct arena *arena, const char *word)
{
    return word ? arena_strndup(arena, word, strcspn(word, "(=")) : NULL;
}

/* A QoS goes on with a part such as " alice(61001)={... MaxTRESRunMinsPU=...}" for each of its
 * users and accounts. */
static void add_members(struct reader *reader, char *line, struct quota holder)
{
    for (char *part; (part = strsep(&line, "}")) && line;) {
        char *opening = strstr(part, "={"), *name = opening;
        bool is_user = strstr(part, "MaxJobsPU=") != NULL;
        struct quota member = holder;

        if (!opening)
            continue;
        while (name > part && name[-1] != ' ')
            name--;
        *(is_user ? &member.user : &member.account) = name_in(reader->arena, name);
        add_limits(reader, opening, is_user ? "MaxTRESRunMinsPU" : "MaxTRESRunMinsPA", member,
                   QUOTA_RUNNING, is_user ? CAP_USER : CAP_ACCOUNT);
    }
}

static void read_line(struct reader *reader, char *line)
{
    struct arena *arena = reader->arena;
    struct quota holder = {.kind = QUOTA_SPENT, .scope = CAP_GROUP};
    char *comment = strstr(line, " Comment="); /* free text */

    if (comment)
        *comment = '\0';
    if (text_starts(line, "QOS=")) {
        holder.qos = name_in(arena, scontrol_word(arena, line, "QOS"));
    } else if (text_starts(line, "ClusterName=")) {
        holder.account = scontrol_word(arena, line, "Account");
        holder.user = name_in(arena, scontrol_word(arena, line, "UserName"));
        holder.partition = scontrol_word(arena, line, "Partition");
    }
    if (!holder.qos && !holder.account)
        return;
    add_budgets(reader, line, holder);
    add_limits(reader, line, "MaxTRESMinsPJ", holder, QUOTA_PER_JOB, CAP_JOB);
    add_limits(reader, line, "MaxTRESPN", holder, QUOTA_PER_NODE, CAP_JOB);
    if (holder.qos)
        add_members(reader, line, holder);
}

void slurm_parse_quotas(struct arena *arena, char *text, struct quotas *quotas)
{
    struct reader reader = {arena, quotas};
    bool is_budgeted[UNIT_COUNT] = {0};

    for (char *line; (line = strsep(&text, "\n"));)
        read_line(&reader, line);
    VECTOR_EACH (quota, quotas->limits)
        is_budgeted[quota->unit] |= quota->kind == QUOTA_SPENT;
    VECTOR_EACH (quota, reader.spending) {
        quota->most = UNKNOWN;
        if (is_budgeted[quota->unit])
            *VECTOR_PUSH(arena, quotas->spending) = *quota;
    }
}

void slurm_parse_usage_rules(struct arena *arena, const char *config, int64_t now,
                             struct policy *policy)
{
    static const char *const resets[] = {[PERIOD_DAY] = "DAILY",
                                         [PERIOD_WEEK] = "WEEKLY",
                                         [PERIOD_MONTH] = "MONTHLY",
                                         [PERIOD_QUARTER] = "QUARTERLY",
                                         [PERIOD_YEAR] = "YEARLY"};
    const char *reset = scontrol_setting(arena, config, "PriorityUsageResetPeriod");
    struct quotas *quotas = &policy->quotas;
    int64_t half_life_s = UNKNOWN;

    slurm_duration(scontrol_setting(arena, config, "PriorityDecayHalfLife"), MINUTE_S,
                   &half_life_s);
    quotas->half_life_s = known_or(half_life_s, 0);
    quotas->is_uncounted =
        text_equal(scontrol_setting(arena, config, "PriorityType"), "priority/basic");
    quotas->must_finish = text_lists_meet(policy->enforced, "safe,all");
    for (enum period period = PERIOD_DAY; reset && period <= PERIOD_YEAR; period++) {
        /* Slurm's week begins on Sunday, a day before ours. */
        int64_t shift_s = period == PERIOD_WEEK ? DAY_S : 0;

        if (strcasecmp(reset, resets[period]) != 0)
            continue;
        quotas->last_reset =
            period_start(PERIOD_DAY, period_start(period, now + shift_s) - shift_s / 2);
        quotas->next_reset =
            period_start(PERIOD_DAY, period_next(period, now + shift_s) - shift_s / 2);
    }
    VECTOR_EACH (partition, policy->partitions)
        partition->billing.takes_largest =
            text_in_list(scontrol_setting(arena, config, "PriorityFlags"), "MAX_TRES");
}

/* A weight may be for 1024 of something or more: "Mem=0.25G" is for each GiB. */
struct billing slurm_parse_billing(struct arena *arena, const char *weights)
{
    text_list items = text_split(arena, weights, ',');
    struct billing billing = {0};

    VECTOR_EACH (item, items) {
        size_t length = strcspn(*item, "=");
        char *number = arena_strdup(arena, *item + length + ((*item)[length] == '='));
        char *suffix = number + strspn(number, "0123456789.");
        const char *const letters = "KMGTP",
                          *letter =
                              *suffix ? strchr(letters, toupper((unsigned char)*suffix)) : NULL;
        struct billing_weight entry;

        *suffix = '\0';
        if (!read_unit(arena, *item, length, &entry.unit, &entry.name) ||
            entry.unit == UNIT_BILLING || real_parse(number, &entry.weight) < 0)
            continue;
        if (letter)
            entry.weight *= (entry.unit == UNIT_MIB ? (double)MIB : 1) /
                            (double)(KIB << 10 * (letter - letters));
        *VECTOR_PUSH(arena, billing.weights) = entry;
    }
    return billing;
}

void slurm_parse_usage_factors(struct arena *arena, const char *text, struct quotas *quotas)
{
    text_list lines = text_split(arena, text, '\n');

    VECTOR_EACH (line, lines) {
        const char *bar = strrchr(*line, '|');
        double factor;

        if (bar && real_parse(bar + 1, &factor) == 0 && factor >= 0 && factor != 1)
            *VECTOR_PUSH(arena, quotas->factors) =
                (struct usage_factor){arena_strndup(arena, *line, (size_t)(bar - *line)), factor};
    }
}

int slurm_read_usage_factors(struct runner *runner, struct quotas *quotas, struct error *err)
{
    struct call call = slurm_call(
        "usage-factors", WORDS("sacctmgr", "-nP", "show", "qos", "format=Name,UsageFactor"), true);

    if (!quotas->limits.count)
        return 0;
    if (runner_run(runner, &(struct call *){&call}, 1, err) < 0)
        return -1;
    if (!call.process.failure)
        slurm_parse_usage_factors(runner->arena, call.process.out, quotas);
    return 0;
}

static void add_licences(struct arena *arena, const char *text, struct quotas *quotas)
{
    text_list lines = text_split(arena, text, '\n');

    VECTOR_EACH (line, lines) {
        struct quota quota = {.kind = QUOTA_LICENCE,
                              .scope = CAP_GROUP,
                              .unit = UNIT_LICENCE,
                              .name = scontrol_word(arena, *line, "LicenseName")};
        int64_t free_count = UNKNOWN;

        if (!quota.name || slurm_count(scontrol_word(arena, *line, "Total"), &quota.most) < 0 ||
            slurm_count(scontrol_word(arena, *line, "Free"), &free_count) < 0 ||
            !known(quota.most) || !known(free_count))
            continue;
        quota.used = quota.most - free_count; /* with those that are used outside Slurm */
        *VECTOR_PUSH(arena, quotas->limits) = quota;
    }
}

int slurm_read_licences(struct runner *runner, struct snapshot *snapshot, struct error *err)
{
    struct arena *arena = runner->arena;
    struct call counts = slurm_call("licences", WORDS("scontrol", "-o", "show", "licenses"), true);
    struct call wants =
        slurm_call("job-licences", WORDS("squeue", "-h", "-a", "-o", "%A %W"), true);
    struct map by_job = {0};
    bool is_needed = false;

    VECTOR_EACH (job, snapshot->jobs)
        is_needed |= text_equal(job->reason, "Licenses");
    if (!is_needed)
        return 0;
    if (runner_run(runner, (struct call *[]){&counts, &wants}, 2, err) < 0)
        return -1;
    if (counts.process.failure || wants.process.failure)
        return 0;
    add_licences(arena, counts.process.out, &snapshot->policy.quotas);
    for (char *line; (line = strsep(&wants.process.out, "\n"));) {
        const char *id = strsep(&line, " ");

        *map_place(arena, &by_job, id) = line;
    }
    VECTOR_EACH (job, snapshot->jobs)
        job->licences = slurm_text(map_get(&by_job, job->source_id));
    return 0;
}
