/* The status report, which --save also keeps as files. */
#include "commands/status/status.h"

#include "base/clock.h"
#include "base/file.h"
#include "request/live_source.h"
#include "request/output.h"

static const struct column saved_columns[] = {
    {"format", COLUMN_TEXT, 0, "markdown or html"},
    {"path", COLUMN_TEXT, 0, "the file that was written"},
};

/* The path without its ending. An earlier report of the same second is left as it is. */
static const char *free_stem(struct arena *arena, const char *folder, int64_t time)
{
    const char *stamp = time_format_as(arena, time, "%Y%m%d-%H%M%S");
    const char *stem = arena_printf(arena, "%s/status-%s", folder, stamp);

    for (int copy = 2; file_exists(arena_printf(arena, "%s.md", stem)); copy++)
        stem = arena_printf(arena, "%s/status-%s-%d", folder, stamp, copy);
    return stem;
}

/* Bare on standard output, for a script to pick up. */
static int list_paths(const struct request *request, struct document *doc, const char *paths,
                      struct error *err)
{
    const struct renderer *renderer;

    if (output_renderer(&request->args, &renderer, err) < 0)
        return -1;
    if (renderer == &terminal_renderer && !args_given(&request->args, "output"))
        puts(paths);
    else
        document_code(doc, paths);
    return 0;
}

static int save(struct request *request, const char *folder, struct document *doc,
                struct error *err)
{
    static const char *const formats[][2] = {{"markdown", "md"}, {"html", "html"}};
    struct table *saved =
        table_create(doc->arena, "saved", saved_columns, ARRAY_LEN(saved_columns));
    const char *stem = free_stem(doc->arena, folder, request->now);
    struct document report = *doc;

    if (status_build(request, &report, err) < 0 || folder_make(doc->arena, folder, 0777, err) < 0)
        return -1;
    doc->title = report.title;
    doc->notes = report.notes;
    document_add_table(doc, saved)->detail = true;
    for (size_t i = 0; i < ARRAY_LEN(formats); i++) {
        const char *path = arena_printf(doc->arena, "%s.%s", stem, formats[i][1]);

        if (output_to_file(path, renderer_named(formats[i][0]), &report,
                           &(struct render_options){0}, err) < 0)
            return -1;
        table_put_text(saved, formats[i][0]);
        table_put_text(saved, path);
    }
    return list_paths(request, doc, arena_printf(doc->arena, "%s.md\n%s.html", stem, stem), err);
}

static int build(struct request *request, struct document *doc, struct error *err)
{
    const char *folder = args_text(&request->args, "save");

    return folder ? save(request, folder, doc, err) : status_build(request, doc, err);
}

const struct command status_command = {
    .name = "status",
    .topic = TOPIC_NOW,
    .summary = "the whole cluster in one report: limits, use, nodes and queue",
    .description =
        "Opens with what stands out, and goes on to your accounts and QoS, partitions and nodes, "
        "QoS limits against use, use by QoS and account, reservations, queue pressure, your jobs, "
        "every user, and commands to check it with. It only reads.\n"
        "--user picks whose accounts, jobs and insights are shown; the other sections always "
        "cover everyone.",
    .params =
        (const struct param[]){
            {"user", PARAM_TEXT, "NAME", .letter = 'u', .help = "take this user's view, not yours"},
            {"nodes", PARAM_INTEGER, "N", .help = "say whether a job of N nodes fits now"},
            {"gpus", PARAM_INTEGER, "N", .help = "say whether a job of N GPUs in all fits now"},
            {"save", PARAM_PATH, "DIR",
             .help = "write time-stamped Markdown and HTML there, and print their paths"},
            CLUSTER_PARAM,
            {0},
        },
    .groups = PARAM_GROUPS(&live_params),
    .examples = EXAMPLES({"status", "the report"}, {"status --gpus 8", "would 8 GPUs fit now?"},
                         {"status --table qos_limits", "only the caps and their use"},
                         {"status --save reports", "keep it as Markdown and HTML"}),
    .is_view = true,
    .queue = QUEUE_ANSWERS,
    .build = build,
};
