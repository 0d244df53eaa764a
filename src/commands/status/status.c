#include "commands/status/status.h"

#include "base/process.h"
#include "base/text.h"
#include "commands/status/survey.h"
#include "request/live_source.h"

/* The calls that were really made ask for control bytes and dozens of fields, so they are a table
 * for programs. */
static void add_calls(struct document *doc, const struct survey *survey)
{
    static const struct column columns[] = {
        {"command", COLUMN_TEXT, COLUMN_PROSE, "a call that was made for this report"},
    };
    struct table *table = DOCUMENT_TABLE(doc, "commands", columns);

    table->detail = true;
    VECTOR_EACH (command, survey->snapshot->commands)
        table_put_text(table, *command);
    VECTOR_EACH (command, survey->commands)
        table_put_text(table, *command);
    if (!table_rows(table))
        document_text(doc, "No command was run: this report comes from saved output.");
}

static void add_checks(struct document *doc, const struct survey *survey)
{
    static const char *const sections[CHECK_COUNT] = {"1", "2", "3", "4, 5 and 9", "6", "7", "8"};
    const struct scheduler *scheduler = scheduler_named(survey->snapshot->scheduler);
    struct arena *arena = doc->arena;
    text_list lines = {0};

    for (size_t i = 0; scheduler && i < CHECK_COUNT; i++) {
        if (scheduler->checks[i] && (survey->user || !strstr(scheduler->checks[i], "{}")))
            *VECTOR_PUSH(arena, lines) =
                arena_printf(arena, "%s  # %s",
                             text_replace(arena, scheduler->checks[i], "{}",
                                          shell_quote(arena, survey->user ? survey->user : "")),
                             sections[i]);
    }
    if (!lines.count)
        return;
    document_text(doc, "To check the section with that number by hand:");
    document_code(doc, text_join(arena, &lines, "\n"));
}

/* A section with nothing to show keeps its tables for programs, and loses its heading and words. */
static void drop_if_vacant(struct document *doc, text_list *dropped)
{
    struct section *section = &doc->sections.items[doc->sections.count - 1];
    size_t kept = 0;

    VECTOR_EACH (block, section->blocks) {
        if (block->table && !block->table->detail)
            return;
    }
    *VECTOR_PUSH(doc->arena, *dropped) = section->title;
    section->title = NULL;
    VECTOR_EACH (block, section->blocks) {
        if (block->table)
            section->blocks.items[kept++] = *block;
    }
    section->blocks.count = kept;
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
    text_list dropped = {0};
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
    drop_if_vacant(doc, &dropped);
    document_section(doc, "2. Partitions and nodes");
    status_add_nodes(doc, &survey);
    document_section(doc, "3. QoS limits against use");
    status_add_limits(doc, &survey);
    drop_if_vacant(doc, &dropped);
    document_section(doc, "4. Use by QoS");
    status_add_use(doc, &survey, GROUP_QOS);
    drop_if_vacant(doc, &dropped);
    document_section(doc, "5. Use by account");
    status_add_use(doc, &survey, GROUP_ACCOUNT);
    drop_if_vacant(doc, &dropped);
    document_section(doc, "6. Reservations");
    status_add_reservations(doc, &survey);
    drop_if_vacant(doc, &dropped);
    document_section(doc, "7. Queue pressure");
    status_add_queue(doc, &survey);
    document_section(doc, arena_printf(doc->arena, "8. Jobs of %s", user ? user : "the user"));
    status_add_own_jobs(doc, &survey);
    document_section(doc, "9. Users");
    status_add_users(doc, &survey);
    document_section(doc, "10. Commands behind this report");
    add_calls(doc, &survey);
    add_checks(doc, &survey);
    if (dropped.count)
        document_text(doc, "Left out, as %s gives nothing for them: %s.", snapshot->scheduler,
                      text_join(doc->arena, &dropped, "; "));
    return 0;
}
