/* Saves what the scheduler says, for a bug report or for later. */
#include "base/process.h"
#include "request/live_source.h"
#include "schedulers/anonymize.h"

static const struct column columns[] = {
    {"file", COLUMN_TEXT, 0, "the file in the capture"},
    {"size_bytes", COLUMN_BYTES, 0, "its size"},
    {"failure", COLUMN_TEXT, COLUMN_OPTIONAL | COLUMN_PROSE, "why the call failed"},
    {"command", COLUMN_TEXT, COLUMN_DETAIL, "the call that was made"},
};

static void add_calls(struct document *doc, const struct capture *capture)
{
    struct table *table = DOCUMENT_TABLE(doc, "calls", columns);

    VECTOR_EACH (call, capture->calls) {
        table_put_text(table, arena_printf(doc->arena, "%s.out", call->label));
        table_put_integer(table, (int64_t)call->length);
        table_put_text(table, call->failure);
        table_put_text(table, call->command);
    }
}

static int build(struct request *request, struct document *doc, struct error *err)
{
    struct arena *arena = request->arena;
    const char *folder = args_text(&request->args, "dir");
    const struct scheduler *scheduler;
    struct capture capture;
    struct runner runner;

    doc->title = "Capture";
    if (capture_check_folder(arena, folder, err) < 0 ||
        request_scheduler(request, &runner, &scheduler, err) < 0)
        return -1;
    /* A failure is just what a bug report needs, so it is saved too. */
    doc->failed = capture_take(scheduler, &runner, &capture, err) < 0;
    if (doc->failed && !capture.calls.count)
        return -1;
    if (doc->failed)
        document_note(doc, "The capture holds a failure: %s.", err->text);
    if (args_switch(&request->args, "anonymize"))
        capture_anonymize(arena, &capture);
    if (capture_save(arena, &capture, folder, err) < 0)
        return -1;
    add_calls(doc, &capture);
    document_text(doc, "Saved what %s said. To replay it:", scheduler->title);
    document_code(doc, arena_printf(arena, "muster who --from %s", shell_quote(arena, folder)));
    if (capture.anonymized)
        document_note(doc, "The names of nodes, partitions and GPU types are kept; look through "
                           "the files before you share them.");
    else
        document_note(doc, "The capture names users and their jobs; --anonymize replaces them.");
    return 0;
}

const struct command capture_command = {
    .name = "capture",
    .topic = TOPIC_SETUP,
    .summary = "save what the scheduler says, to replay it anywhere",
    .description =
        "Saves the scheduler's answers to every call of the live views in a private folder. Any "
        "live view replays it with --from, as of that moment and for that caller. No token is "
        "saved.\n"
        "With --anonymize, users, accounts, QoS, reservations and job names get pseudonyms, and "
        "comments, paths and commands are dropped. The figures stay the same.",
    .params =
        (const struct param[]){
            {"dir", PARAM_PATH, "DIR", .flags = PARAM_POSITIONAL | PARAM_REQUIRED,
             .help = "a new or empty folder"},
            {"anonymize", PARAM_SWITCH, .aliases = "anonymise",
             .help = "replace names, and drop what people wrote"},
            {0},
        },
    .groups = PARAM_GROUPS(&live_params),
    .examples = EXAMPLES({"capture monday", "keep this moment"},
                         {"capture report --anonymize", "for a bug report"},
                         {"capture report --anonymize --from monday", "of an earlier capture"}),
    .build = build,
};
