/* The sections on accounts and QoS: what a user may ask for, and how full the caps are. */
#include "base/text.h"
#include "commands/status/survey.h"

static const struct column association_columns[] = {
    {"account", COLUMN_TEXT, 0, "an account of the user's"},
    {"is_default", COLUMN_BOOLEAN, 0, "whether jobs get it unless they name another"},
    {"partition", COLUMN_TEXT, COLUMN_OPTIONAL, "the one partition that the row is for"},
    {"default_qos", COLUMN_TEXT, COLUMN_OPTIONAL, "the QoS that jobs get unless they name another"},
    {"qos", COLUMN_TEXT, COLUMN_PROSE | COLUMN_OPTIONAL, "the QoS that jobs may name"},
    {"user_job_cap", COLUMN_COUNT, COLUMN_OPTIONAL, "running jobs that the user may have in it"},
    {"user_submit_cap", COLUMN_COUNT, COLUMN_OPTIONAL, "running and waiting jobs likewise"},
    {"node_cap", COLUMN_COUNT, COLUMN_OPTIONAL, "nodes that the whole account may use"},
    {"gpu_cap", COLUMN_COUNT, COLUMN_OPTIONAL, "GPUs that the whole account may hold"},
};

static const struct column qos_columns[] = {
    {"qos", COLUMN_TEXT, 0, "the quality of service"},
    {"allowed", COLUMN_BOOLEAN, 0, "whether the user may name it"},
    {"priority", COLUMN_COUNT, 0, "its weight in a job's priority"},
    {"preemptible", COLUMN_BOOLEAN, 0, "whether other jobs may end or suspend its jobs"},
    {"node_cap", COLUMN_COUNT, 0, "nodes for all its jobs together; unknown is no cap"},
    {"user_job_cap", COLUMN_COUNT, 0, "running jobs for each user"},
    {"user_submit_cap", COLUMN_COUNT, 0, "running and waiting jobs for each user"},
    {"user_gpu_cap", COLUMN_COUNT, COLUMN_OPTIONAL, "GPUs for each user"},
    {"time_limit_s", COLUMN_SECONDS, COLUMN_OPTIONAL | COLUMN_MINOR, "the longest job"},
    {"preempts", COLUMN_TEXT, COLUMN_OPTIONAL | COLUMN_MINOR, "the QoS whose jobs give way to it"},
    {"preempt_mode", COLUMN_TEXT, COLUMN_OPTIONAL | COLUMN_MINOR,
     "what becomes of a preempted job"},
};

static const struct column limit_columns[] = {
    {"qos", COLUMN_TEXT, 0, "the quality of service"},
    {"running", COLUMN_COUNT, 0, "jobs that hold resources"},
    {"nodes", COLUMN_COUNT, 0, "distinct nodes in use"},
    {"node_cap", COLUMN_COUNT, 0, "nodes for all its jobs together; unknown is no cap"},
    {"used_pct", COLUMN_PERCENT, COLUMN_ALERT, "nodes as a share of a cap above 0"},
    {"pending", COLUMN_COUNT, 0, "waiting jobs, counting each array task"},
    {"pending_nodes", COLUMN_COUNT, 0, "nodes that they ask for"},
    {"held_by_cap", COLUMN_COUNT, 0, "waiting jobs that a cap on the whole QoS holds back"},
    {"user_submit_cap", COLUMN_COUNT, COLUMN_MINOR, "running and waiting jobs for each user"},
    {"gpus", COLUMN_COUNT, COLUMN_MINOR, "GPUs held"},
    {"gpu_cap", COLUMN_COUNT, COLUMN_OPTIONAL, "GPUs for all its jobs together"},
    {"gpu_used_pct", COLUMN_PERCENT, COLUMN_OPTIONAL | COLUMN_ALERT, "GPUs as a share of that cap"},
    {"gpu_type_caps", COLUMN_TEXT, COLUMN_OPTIONAL | COLUMN_MINOR, "caps on single types of GPU"},
    {"submit_cap", COLUMN_COUNT, COLUMN_OPTIONAL | COLUMN_MINOR,
     "running and waiting jobs for all its users together"},
};

/* An optional column is hidden while it has only zeros, but a cap of 0 must be seen. */
static void show_zero_caps(struct table *table)
{
    for (size_t column = 0; column < table->column_count; column++) {
        for (size_t row = 0; row < table_rows(table); row++) {
            if (text_ends(table->columns[column].name, "_cap") &&
                table_cell(table, row, column).integer == 0)
                table->columns[column].flags &= ~(unsigned)COLUMN_OPTIONAL;
        }
    }
}

static struct allowance account_cap(const struct policy *policy, const char *account)
{
    VECTOR_EACH (association, policy->associations) {
        if (!association->user && text_equal(association->account, account))
            return association->group;
    }
    return ALLOWANCE_NONE;
}

static void add_associations(struct document *doc, const struct survey *survey)
{
    const struct policy *policy = &survey->snapshot->policy;
    const struct association *usual = policy_default_association(policy, survey->user);
    struct table *table;

    if (usual && usual->is_default)
        document_text(doc, "The default account of %s is %s%s%s.", survey->user, usual->account,
                      policy_default_qos(usual) ? ", and the default QoS " : "",
                      policy_default_qos(usual) ? policy_default_qos(usual) : "");
    table = DOCUMENT_TABLE(doc, "accounts", association_columns);
    table->detail = survey_lacks(survey, doc, SNAPSHOT_ASSOCIATIONS, "list of accounts");
    table->when_empty =
        arena_printf(doc->arena, "No account lists %s.", survey->user ? survey->user : "this user");
    VECTOR_EACH (association, policy->associations) {
        if (!usual || !text_equal(association->user, survey->user))
            continue;
        table_put_text(table, association->account);
        table_put_integer(table, usual->is_default ? association->is_default : UNKNOWN);
        table_put_text(table, association->partition);
        table_put_text(table, policy_default_qos(association));
        table_put_text(table, association->qos);
        table_put_integer(table, association->per_user.jobs);
        table_put_integer(table, association->per_user.submitted);
        table_put_integer(table, account_cap(policy, association->account).nodes);
        table_put_integer(table, account_cap(policy, association->account).gpus);
    }
    show_zero_caps(table);
}

/* Unknown where the associations name no QoS. */
static int64_t is_allowed(const standing_list *standings, const char *qos)
{
    int64_t allowed = UNKNOWN;

    VECTOR_EACH (standing, *standings) {
        if (standing->qos && allowed != 1)
            allowed = text_equal(standing->qos, qos);
    }
    return allowed;
}

static void add_qos(struct document *doc, const struct survey *survey)
{
    standing_list standings = caps_standings(survey->diagnoser->caps, survey->user);
    struct table *table = DOCUMENT_TABLE(doc, "qos", qos_columns);

    table->detail = survey_lacks(survey, doc, SNAPSHOT_QOS, "list of QoS");
    table->when_empty = "No QoS is defined.";
    VECTOR_EACH (load, survey->loads) {
        const struct qos *qos = load->qos;

        if (!qos)
            continue;
        table_put_text(table, qos->name);
        table_put_integer(table, is_allowed(&standings, qos->name));
        table_put_integer(table, qos->priority);
        table_put_integer(table, policy_is_preemptible(&survey->snapshot->policy, qos));
        table_put_integer(table, qos->group.nodes);
        table_put_integer(table, qos->per_user.jobs);
        table_put_integer(table, qos->per_user.submitted);
        table_put_integer(table, qos->per_user.gpus);
        table_put_integer(table, qos->time_limit_s);
        table_put_text(table, qos->preempts);
        table_put_text(table, qos->preempt_mode);
    }
    show_zero_caps(table);
}

void status_add_access(struct document *doc, const struct survey *survey)
{
    const struct policy *policy = &survey->snapshot->policy;

    add_associations(doc, survey);
    if (policy->enforced)
        document_text(doc, "Enforced: %s.%s", policy->enforced,
                      policy->limits_are_ignored ? " The caps below do not hold jobs back." : "");
    else
        document_text(doc, "%s does not say what it enforces.", survey->snapshot->scheduler);
    if (policy->private_data)
        document_text(doc, "Hidden from ordinary users: %s.", policy->private_data);
    add_qos(doc, survey);
}

static const char *type_caps_text(struct arena *arena, const struct qos_load *load)
{
    text_list parts = {0};

    VECTOR_EACH (entry, load->cap.gpu_types)
        *VECTOR_PUSH(arena, parts) =
            arena_printf(arena, "%s: %s of %s", entry->type,
                         count_format(arena, gpu_set_count(&load->holding.gpu_types, entry->type)),
                         count_format(arena, entry->count));
    return parts.count ? text_join(arena, &parts, ", ") : NULL;
}

static void add_limit_row(struct table *table, const struct qos_load *load)
{
    table_put_text(table, load->name);
    table_put_integer(table, load->holding.running);
    table_put_integer(table, load->holding.nodes);
    table_put_integer(table, load->cap.nodes);
    table_put_real(table, share_pct(load->holding.nodes, load->cap.nodes));
    table_put_integer(table, load->holding.pending);
    table_put_integer(table, load->holding.nodes_pending);
    table_put_integer(table, load->held_back.jobs);
    table_put_integer(table, load->qos ? load->qos->per_user.submitted : UNKNOWN);
    table_put_integer(table, load->holding.gpus);
    table_put_integer(table, load->cap.gpus);
    table_put_real(table, share_pct(load->holding.gpus, load->cap.gpus));
    table_put_text(table, type_caps_text(table->arena, load));
    table_put_integer(table, load->cap.submitted);
}

static const struct column summary_columns[] = {
    {"node_caps", COLUMN_COUNT, 0, "the node caps of all QoS, added up"},
    {"usable_nodes", COLUMN_COUNT, 0, "nodes in service"},
    {"oversubscription", COLUMN_NUMBER, 0, "the first divided by the second"},
    {"full_qos", COLUMN_TEXT, 0, "the QoS that have reached a cap"},
    {"zero_cap_qos", COLUMN_TEXT, 0, "those with a cap of 0"},
    {"held_by_cap", COLUMN_COUNT, 0, "waiting jobs that a cap on a whole QoS holds back"},
    {"held_nodes", COLUMN_COUNT, 0, "nodes that they ask for"},
    {"held_gpus", COLUMN_COUNT, 0, "GPUs that they ask for"},
};

static const char *names_where(const struct survey *survey, bool (*test)(const struct qos_load *))
{
    text_list names = {0};

    VECTOR_EACH (load, survey->loads) {
        if (test(load))
            *VECTOR_PUSH(survey->arena, names) = load->name;
    }
    return names.count ? text_join(survey->arena, &names, ", ") : NULL;
}

static void add_summary(struct document *doc, const struct survey *survey)
{
    const char *full = names_where(survey, qos_load_is_full);
    const char *zero = names_where(survey, qos_load_has_zero_cap);
    double times = share_pct(survey->node_caps, survey->usable_nodes) / 100;
    struct arena *arena = doc->arena;
    struct demand held = {0};
    struct table *table;

    VECTOR_EACH (load, survey->loads) {
        held.jobs += load->held_back.jobs;
        held.nodes = known_sum(held.nodes, load->held_back.nodes);
        held.gpus = known_sum(held.gpus, load->held_back.gpus);
    }
    if (times > 0)
        document_bullet(doc, "The node caps add up to %s: %s times the %s.",
                        count_format(arena, survey->node_caps), real_format(arena, times, 2),
                        count_of(arena, survey->usable_nodes, "usable node"));
    document_bullet(doc, "Full: %s.", full ? full : "none");
    if (zero)
        document_bullet(doc, "With a cap of 0: %s.%s", zero,
                        survey->snapshot->policy.zero_caps_are_ignored
                            ? " This scheduler stores a resource cap of 0, but does not enforce it."
                            : "");
    document_bullet(doc, "These caps hold back %s.",
                    held.jobs ? demand_text(arena, &held) : "no job");

    table = DOCUMENT_TABLE(doc, "qos_summary", summary_columns);
    table->detail = true;
    table_put_integer(table, survey->node_caps);
    table_put_integer(table, survey->nodes.count ? survey->usable_nodes : UNKNOWN);
    table_put_real(table, times);
    table_put_text(table, full);
    table_put_text(table, zero);
    table_put_integer(table, held.jobs);
    table_put_integer(table, held.nodes);
    table_put_integer(table, held.gpus);
}

void status_add_limits(struct document *doc, const struct survey *survey)
{
    bool lacks_caps = survey_lacks(survey, doc, SNAPSHOT_QOS, "QoS limits");
    struct table *table = DOCUMENT_TABLE(doc, "qos_limits", limit_columns);

    doc->main_table = table;
    table->detail = lacks_caps;
    table->when_empty = "No QoS is defined.";
    VECTOR_EACH (load, survey->loads)
        add_limit_row(table, load);
    show_zero_caps(table);
    if (!lacks_caps)
        add_summary(doc, survey);
    else if (survey->loads.count)
        document_note(doc, "The QoS limits could not be read, so an empty cap is unknown.");
}
