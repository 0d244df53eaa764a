#include "cli/registry.h"

#include "schedulers/scheduler.h"

/* In the order of the help. */
#define COMMANDS(X)       \
    X(who)                \
    X(jobs)               \
    X(nodes)              \
    X(status)             \
    X(why)                \
    X(fairshare)          \
    X(top)                \
    X(ingest)             \
    X(forget)             \
    X(report_usage)       \
    X(report_waittime)    \
    X(report_pi)          \
    X(report_summary)     \
    X(report_groups)      \
    X(report_efficiency)  \
    X(report_memory)      \
    X(report_hoarding)    \
    X(report_utilization) \
    X(report_outcomes)    \
    X(budget)             \
    X(node)               \
    X(job)                \
    X(search)             \
    X(export)             \
    X(sql)                \
    X(waste)              \
    X(whatif)             \
    X(outreach)           \
    X(outreach_preview)   \
    X(outreach_snooze)    \
    X(outreach_log)       \
    X(outreach_backtest)  \
    X(outreach_effect)    \
    X(submit)             \
    X(logs)               \
    X(cancel)             \
    X(attach)             \
    X(batch_list)         \
    X(batch_show)         \
    X(batch_logs)         \
    X(batch_attach)       \
    X(batch_cancel)       \
    X(batch_retry)        \
    X(record)             \
    X(plot)               \
    X(serve)              \
    X(doctor)             \
    X(capture)            \
    X(completion)         \
    X(manual)

#define KEY_TABLES(X) \
    X(scheduler)      \
    X(store)          \
    X(accounting)     \
    X(recording)      \
    X(shapes)         \
    X(database)       \
    X(gpu)            \
    X(budget)         \
    X(price)          \
    X(architecture)   \
    X(submit)         \
    X(prometheus)     \
    X(waste)          \
    X(outreach)       \
    X(mailer)         \
    X(access)         \
    X(serve)

#define DECLARE_COMMAND(name) extern const struct command name##_command;
#define DECLARE_KEYS(name) extern const struct config_key name##_config_keys[];
COMMANDS(DECLARE_COMMAND)
KEY_TABLES(DECLARE_KEYS)

#define LIST_COMMAND(name) &name##_command,
#define LIST_KEYS(name) name##_config_keys,
const struct command *const commands[] = {COMMANDS(LIST_COMMAND) NULL};

const struct config_key *const *config_key_tables(struct arena *arena)
{
    static const struct config_key *const common[] = {KEY_TABLES(LIST_KEYS)};
    VECTOR(const struct config_key *) tables = {0};

    for (size_t i = 0; i < ARRAY_LEN(common); i++)
        *VECTOR_PUSH(arena, tables) = common[i];
    for (const struct scheduler *const *each = schedulers; *each; each++) {
        for (const struct config_key *const *own = (*each)->config_keys; own && *own; own++)
            *VECTOR_PUSH(arena, tables) = *own;
    }
    *VECTOR_PUSH(arena, tables) = NULL;
    return tables.items;
}
