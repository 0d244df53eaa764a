#include "commands/whatif/changes.h"

#include "base/text.h"
#include "commands/whatif/change_caps.h"
#include "commands/whatif/change_jobs.h"
#include "commands/whatif/change_nodes.h"

#include <math.h>
#include <sys/param.h>

enum { MOST_LOAD = 10, MOST_SWEEP_STEPS = 9, MOST_CHANGES = 20 };

const struct param_group change_params = {
    "Changes, which combine",
    (const struct param[]){
        {"add-nodes", PARAM_TEXT, "N[:LIKE]", .flags = PARAM_REPEATED,
         .help = "add nodes like a node, a GPU type or gpus=8,type=h200,cpus=96,mem=1T; else like "
                 "the commonest"},
        {"for-account", PARAM_TEXT, "NAME", .help = "only this account may use the added nodes"},
        {"remove-nodes", PARAM_TEXT, "N[:LIKE]", .flags = PARAM_REPEATED,
         .help = "remove such nodes, or those of a host list"},
        {"cap", PARAM_TEXT, "CAP", .flags = PARAM_REPEATED,
         .help =
             "set a cap: qos=normal,per=user,gpus=32, account=nlp,nodes=4 or user=ann,gpus=none"},
        {"time-limit", PARAM_TEXT, "[NAME=]TIME", .flags = PARAM_REPEATED,
         .help = "set the time limit of a partition or QoS, or of all jobs"},
        {"load", PARAM_NUMBER, "FACTOR", .help = "this many times the jobs, up to 10"},
        {"cut-waste", PARAM_NUMBER, "PERCENT",
         .help = "take the waste out of this share of the jobs that 'muster waste' flags"},
        {"sweep", PARAM_TEXT, "[FROM-]TO[:LIKE]",
         .help = "try adding this range of nodes, and draw the waits"},
        {0},
    },
};

static int parse_sweep(const char *text, int64_t *from, int64_t *to, const char **like,
                       struct error *err)
{
    const char *at = text, *rest = NULL;

    if (digits_scan(&at, from) == 0)
        rest = *at == '-' ? at + 1 : text_after(at, "..");
    *from = rest ? *from : 0;
    if (nodes_parse_count(rest ? rest : text, to, like, err) < 0 || *from >= *to)
        return error_usage(
            err, "--sweep: '%s' is not a range of up to %d nodes, such as 8, 2-8 or 0-8:a100", text,
            MOST_ADDED_NODES);
    return 0;
}

int changes_check(const struct args *args, struct error *err)
{
    text_list additions = args_all(args, "add-nodes");
    double load = args_number(args, "load");
    int64_t from, count, nodes = 0;
    const char *like;

    VECTOR_EACH (text, additions) {
        if (nodes_parse_count(*text, &count, &like, err) < 0)
            return error_prefix(err, "--add-nodes");
        nodes += count;
    }
    if (nodes > MOST_ADDED_NODES)
        return error_usage(err, "--add-nodes: the limit is %d nodes in all", MOST_ADDED_NODES);
    if (additions.count + args_all(args, "remove-nodes").count + args_all(args, "cap").count +
            args_all(args, "time-limit").count >
        MOST_CHANGES)
        return error_usage(err, "the limit is %d changes at a time", MOST_CHANGES);
    if (load <= 0 || load > MOST_LOAD)
        return error_usage(err, "--load is a factor above 0 and up to %d, such as 1.2", MOST_LOAD);
    if (args_number(args, "cut-waste") > 100)
        return error_usage(err, "--cut-waste is a percentage, up to 100");
    if (args_given(args, "for-account") && !additions.count && !args_given(args, "sweep"))
        return error_usage(err, "--for-account needs --add-nodes or --sweep");
    return args_given(args, "sweep")
               ? parse_sweep(args_text(args, "sweep"), &from, &count, &like, err)
               : 0;
}

bool changes_cap_types(const struct args *args, const struct site *site)
{
    text_list caps = args_all(args, "cap");
    bool any = false;

    VECTOR_EACH (text, caps)
        any |= caps_names_type(*text);
    VECTOR_EACH (row, site->limits)
        any |= row->limit.gpu_type && limit_scope(&row->limit) != CAP_JOB;
    return any;
}

static int check_account(const struct past *past, const char *account, struct error *err)
{
    text_list names = {0};

    VECTOR_EACH (owner, past->workload.catalogue->owners) {
        if (owner->account)
            *VECTOR_PUSH(past->arena, names) = owner->account;
    }
    VECTOR_EACH (row, past->site.limits) {
        if (text_equal(row->limit.holder, "account") && row->limit.name)
            *VECTOR_PUSH(past->arena, names) = row->limit.name;
    }
    VECTOR_EACH (name, names) {
        if (text_equal(*name, account))
            return 0;
    }
    return error_usage(err, "--for-account: the window knows no account '%s'%s", account,
                       text_suggest(past->arena, account, &names));
}

static int change_site(const struct args *args, struct study *study, struct site *site,
                       struct error *err)
{
    text_list removals = args_all(args, "remove-nodes"), additions = args_all(args, "add-nodes");
    const char *account = args_text(args, "for-account"), *like;
    text_list caps = args_all(args, "cap");
    struct past *past = &study->past;
    struct arena *arena = past->arena;
    struct node model;
    int64_t count;

    if (account && check_account(past, account, err) < 0)
        return -1;
    VECTOR_EACH (text, removals) {
        if (nodes_remove(arena, site, *text, VECTOR_PUSH(arena, study->changes), err) < 0)
            return error_prefix(err, "--remove-nodes");
    }
    VECTOR_EACH (text, additions) {
        if (nodes_parse_count(*text, &count, &like, err) < 0 ||
            nodes_find_model(arena, &past->site, like, &model, err) < 0)
            return error_prefix(err, "--add-nodes");
        *VECTOR_PUSH(arena, study->changes) = nodes_add(arena, site, &model, count, account);
    }
    VECTOR_EACH (text, caps) {
        if (caps_change(arena, site, past->workload.catalogue, *text,
                        VECTOR_PUSH(arena, study->changes), err) < 0)
            return error_prefix(err, "--cap");
    }
    return 0;
}

static int change_jobs(const struct args *args, struct study *study, struct workload *jobs,
                       struct error *err)
{
    double waste_pct = args_number(args, "cut-waste"), load = args_number(args, "load");
    text_list limits = args_all(args, "time-limit");
    const struct past *past = &study->past;
    struct arena *arena = past->arena;

    if (!isnan(waste_pct) || limits.count)
        workload_own_jobs(arena, jobs);
    if (!isnan(waste_pct))
        *VECTOR_PUSH(arena, study->changes) =
            arena_printf(arena, "the waste taken out of %s",
                         count_of(arena, jobs_cut_waste(past, jobs, waste_pct / 100), "job"));
    VECTOR_EACH (text, limits) {
        if (jobs_limit_time(past, jobs, *text, VECTOR_PUSH(arena, study->changes), err) < 0)
            return error_prefix(err, "--time-limit");
    }
    if (!isnan(load)) {
        jobs_scale(past, jobs, load);
        *VECTOR_PUSH(arena, study->changes) = arena_printf(arena, "%g times the load", load);
    }
    return 0;
}

static int add_steps(const struct args *args, struct study *study, struct error *err)
{
    struct arena *arena = study->past.arena;
    int64_t from, to, stride;
    const char *like;

    if (parse_sweep(args_text(args, "sweep"), &from, &to, &like, err) < 0)
        return -1;
    if (nodes_find_model(arena, &study->past.site, like, &study->swept, err) < 0)
        return error_prefix(err, "--sweep");
    stride = (to - from - 1) / (MOST_SWEEP_STEPS - 1) + 1;
    for (int64_t nodes = from; nodes < to + stride; nodes += stride) {
        struct step step = {MIN(nodes, to), .scenario = ARENA_NEW(arena, struct scenario)};

        step.scenario->site = site_copy(arena, &study->changed->site);
        step.scenario->workload = study->changed->workload;
        step.words = nodes_add(arena, &step.scenario->site, &study->swept, step.nodes,
                               args_text(args, "for-account"));
        if (!step.nodes)
            step.scenario = study->changed;
        *VECTOR_PUSH(arena, study->steps) = step;
    }
    return 0;
}

int changes_apply(const struct args *args, struct study *study, struct error *err)
{
    struct past *past = &study->past;
    struct scenario *changed = ARENA_NEW(past->arena, struct scenario);

    study->replayed = (struct scenario){past->site, past->workload};
    *changed = (struct scenario){site_copy(past->arena, &past->site), past->workload};
    if (change_site(args, study, &changed->site, err) < 0 ||
        change_jobs(args, study, &changed->workload, err) < 0)
        return -1;
    study->changed = study->changes.count ? changed : &study->replayed;
    return args_given(args, "sweep") ? add_steps(args, study, err) : 0;
}
