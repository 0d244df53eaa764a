/* The sections on jobs: use by QoS and account, pressure, one user's jobs, and all users. */
#include "base/text.h"
#include "commands/live/job_table.h"
#include "commands/status/survey.h"

#include <stddef.h>

enum { MOST_JOBS_SHOWN = 50, MOST_REASONS_SHOWN = 25 };

static const struct column use_columns[] = {
    {"qos", COLUMN_TEXT, 0, "what the jobs are grouped by"},
    {"running", COLUMN_COUNT, 0, "jobs that hold resources"},
    {"nodes", COLUMN_COUNT, 0, "nodes in use, each counted once"},
    {"nodes_per_job", COLUMN_COUNT, 0, "nodes in use, counted for every job on them"},
    {"gpus", COLUMN_COUNT, 0, "GPUs held"},
    {"pending", COLUMN_COUNT, 0, "waiting jobs, counting each array task"},
    {"pending_nodes", COLUMN_COUNT, 0, "nodes that they ask for"},
    {"gpus_pending", COLUMN_COUNT, 0, "GPUs that they ask for"},
};

static const struct column reason_columns[] = {
    {"reason", COLUMN_TEXT, COLUMN_PROSE, "why they wait, in the scheduler's words"},
    {"cause", COLUMN_TEXT, 0, "what that comes down to, as in 'muster why'"},
    {"pending", COLUMN_COUNT, 0, "waiting jobs, counting each array task"},
    {"pending_nodes", COLUMN_COUNT, 0, "nodes that they ask for"},
    {"gpus_pending", COLUMN_COUNT, 0, "GPUs that they ask for"},
};

static const struct column user_columns[] = {
    {"user", COLUMN_TEXT, 0, "a user with a job"},
    {"running", COLUMN_COUNT, 0, "jobs that hold resources"},
    {"pending", COLUMN_COUNT, 0, "waiting jobs, counting each array task"},
    {"nodes", COLUMN_COUNT, 0, "distinct nodes in use"},
    {"gpus", COLUMN_COUNT, 0, "GPUs held"},
    {"accounts", COLUMN_TEXT, COLUMN_OPTIONAL | COLUMN_PROSE, "those of the jobs"},
    {"qos", COLUMN_TEXT, COLUMN_OPTIONAL | COLUMN_PROSE, "those of the jobs"},
    {"partitions", COLUMN_TEXT, COLUMN_OPTIONAL | COLUMN_PROSE | COLUMN_MINOR, "those of the jobs"},
    {"nodes_per_job", COLUMN_COUNT, COLUMN_DETAIL, "nodes in use, counted for every job on them"},
    {"pending_nodes", COLUMN_COUNT, COLUMN_DETAIL, "nodes that waiting jobs ask for"},
    {"gpus_pending", COLUMN_COUNT, COLUMN_DETAIL, "GPUs that they ask for"},
};

static void put_use(struct table *table, const struct holding *holding)
{
    table_put_integer(table, holding->running);
    table_put_integer(table, holding->nodes);
    table_put_integer(table, holding->nodes_per_job);
    table_put_integer(table, holding->gpus);
    table_put_integer(table, holding->pending);
    table_put_integer(table, holding->nodes_pending);
    table_put_integer(table, holding->gpus_pending);
}

void status_add_use(struct document *doc, const struct survey *survey, enum grouping grouping)
{
    holding_list holdings = holdings_by(doc->arena, &survey->jobs, grouping, NULL);
    bool by_qos = grouping == GROUP_QOS;
    struct table *table = DOCUMENT_TABLE(doc, by_qos ? "qos_use" : "account_use", use_columns);

    table->columns[0].name = by_qos ? "qos" : "account";
    table->when_empty = "No job runs or waits.";
    table->detail = holdings.count == 1 && !holdings.items[0].key;
    if (table->detail)
        document_text(doc, "No job has %s here.", by_qos ? "a QoS" : "an account");
    VECTOR_EACH (holding, holdings) {
        table_put_text(table, holding->key);
        put_use(table, holding);
    }
}

static void put_demand(struct table *table, enum cause cause, const struct demand *demand)
{
    table_put_text(table, cause_name(cause));
    table_put_integer(table, demand->jobs);
    table_put_integer(table, demand->nodes);
    table_put_integer(table, demand->gpus);
}

/* A table for programs, with all of COLUMNS but the first. */
static struct table *add_detail(struct document *doc, const char *name,
                                const struct column *columns, size_t count)
{
    struct table *table =
        document_add_table(doc, table_create(doc->arena, name, columns + 1, count - 1));

    table->detail = true;
    return table;
}

void status_add_queue(struct document *doc, const struct survey *survey)
{
    const struct holding *all = holdings_by(doc->arena, &survey->jobs, GROUP_ALL, NULL).items;
    int64_t awaited = 0;
    struct table *table;

    document_text(doc, "Running: %s. Pending: %s.",
                  demand_text(doc->arena, &(struct demand){all->running, all->nodes, all->gpus}),
                  demand_text(doc->arena, &(struct demand){all->pending, all->nodes_pending,
                                                           all->gpus_pending}));
    VECTOR_EACH (job, survey->jobs)
        awaited += known_or((*job)->gpus_awaited, 0);
    if (awaited)
        document_text(doc, "Jobs that already run in part wait for %s of those GPUs.",
                      count_format(doc->arena, awaited));
    put_use(add_detail(doc, "queue", use_columns, ARRAY_LEN(use_columns)), all);

    table = DOCUMENT_TABLE(doc, "pending_reasons", reason_columns);
    table->detail = !survey->reasons.count;
    table->preview_rows = MOST_REASONS_SHOWN;
    table->more_rows = "--table pending_reasons lists them all";
    VECTOR_EACH (reason, survey->reasons) {
        table_put_text(table, reason->reason);
        put_demand(table, reason->cause, &reason->demand);
    }

    table = add_detail(doc, "pending_causes", reason_columns, ARRAY_LEN(reason_columns));
    for (int cause = 0; cause < CAUSE_COUNT; cause++)
        put_demand(table, (enum cause)cause, &survey->causes[cause]);
}

void status_add_own_jobs(struct document *doc, const struct survey *survey)
{
    struct table *table = job_table_add(doc, "jobs", &survey->own_jobs, survey->snapshot->time);

    table->columns[table_find_column(table, "user")].flags |= COLUMN_DETAIL;
    table->preview_rows = MOST_JOBS_SHOWN;
    table->more_rows = "--table jobs lists them all";
    table->when_empty = survey->user
                            ? arena_printf(doc->arena, "No job of %s runs or waits.", survey->user)
                            : "There is no telling who you are; use --user NAME.";
}

/* The distinct items of the comma lists that the jobs have at OFFSET. */
static const char *distinct(struct arena *arena, const job_list *jobs, size_t offset)
{
    struct map lists = {0}, seen = {0};
    text_list all = {0};

    VECTOR_EACH (job, *jobs) {
        const char *list = *(const char *const *)((const char *)*job + offset);
        text_list items = text_split(arena, map_add(arena, &lists, list) ? list : NULL, ',');

        VECTOR_EACH (item, items) {
            if (map_add(arena, &seen, *item))
                *VECTOR_PUSH(arena, all) = *item;
        }
    }
    text_list_sort(&all);
    return all.count ? text_join(arena, &all, ",") : NULL;
}

void status_add_users(struct document *doc, const struct survey *survey)
{
    holding_list holdings = holdings_by(doc->arena, &survey->jobs, GROUP_USER, NULL);
    struct table *table = DOCUMENT_TABLE(doc, "users", user_columns);

    table->when_empty = "No job runs or waits.";
    VECTOR_EACH (holding, holdings) {
        table_put_text(table, holding->key);
        table_put_integer(table, holding->running);
        table_put_integer(table, holding->pending);
        table_put_integer(table, holding->nodes);
        table_put_integer(table, holding->gpus);
        table_put_text(table, distinct(doc->arena, &holding->jobs, offsetof(struct job, account)));
        table_put_text(table, distinct(doc->arena, &holding->jobs, offsetof(struct job, qos)));
        table_put_text(table,
                       distinct(doc->arena, &holding->jobs, offsetof(struct job, partition)));
        table_put_integer(table, holding->nodes_per_job);
        table_put_integer(table, holding->nodes_pending);
        table_put_integer(table, holding->gpus_pending);
    }
}
