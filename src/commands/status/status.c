#include "commands/status/status.h"

#include "base/text.h"
#include "commands/status/survey.h"
#include "request/live_source.h"

static void add_commands(struct document *doc, const struct survey *survey)
{
    static const struct column columns[] = {
        {"command", COLUMN_TEXT, COLUMN_PROSE, "a call that was made for this report"},
    };
    struct table *table = DOCUMENT_TABLE(doc, "commands", columns);
    text_list commands = {0};

    table->detail = true;
    VECTOR_EACH (command, survey->snapshot->commands)
        *VECTOR_PUSH(doc->arena, commands) = *command;
    VECTOR_EACH (command, survey->commands)
        *VECTOR_PUSH(doc->arena, commands) = *command;
    VECTOR_EACH (command, commands)
        table_put_text(table, *command);
    if (commands.count)
        document_code(doc, text_join(doc->arena, &commands, "\n"));
    else
        document_text(doc, "No command was run: this report comes from saved output.");
}

static int read_size(const struct args *args, const char *name, int64_t *size, struct error *err)
{
    *size = args_integer(args, name);
    return *size == 0 ? error_usage(err, "--%s must be 1 or more", name) : 0;
}

int status_build(struct request *request, struct document *doc, struct error *err)
{
    const char *user = args_text(&request->args, "user");
    const struct snapshot *snapshot;
    struct survey survey;
    int64_t nodes, gpus;

    if (read_size(&request->args, "nodes", &nodes, err) < 0 ||
        read_size(&request->args, "gpus", &gpus, err) < 0 ||
        request_snapshot(request, doc, SNAPSHOT_ALL, SNAPSHOT_JOBS, &snapshot, err) < 0)
        return -1;
    if (!user)
        user = request_live_caller(request);
    doc->title = snapshot->cluster ? arena_printf(doc->arena, "Status of %s", snapshot->cluster)
                                   : "Cluster status";
    document_fact(doc, "Version", snapshot->version);
    document_fact(doc, "User", user);
    survey_take(request, doc, snapshot, user, &survey);

    document_section(doc, "Insights");
    status_add_insights(doc, &survey, nodes, gpus);
    document_section(doc, "1. Accounts and QoS");
    status_add_access(doc, &survey);
    document_section(doc, "2. Partitions and nodes");
    status_add_nodes(doc, &survey);
    document_section(doc, "3. QoS limits against use");
    status_add_limits(doc, &survey);
    document_section(doc, "4. Use by QoS");
    status_add_use(doc, &survey, GROUP_QOS);
    document_section(doc, "5. Use by account");
    status_add_use(doc, &survey, GROUP_ACCOUNT);
    document_section(doc, "6. Reservations");
    status_add_reservations(doc, &survey);
    document_section(doc, "7. Queue pressure");
    status_add_queue(doc, &survey);
    document_section(doc, arena_printf(doc->arena, "8. Jobs of %s", user ? user : "the user"));
    status_add_own_jobs(doc, &survey);
    document_section(doc, "9. Users");
    status_add_users(doc, &survey);
    document_section(doc, "10. Commands behind this report");
    add_commands(doc, &survey);
    return 0;
}
