/* Runs a program and measures it, by handing over to the recorder. */
#include "commands/record/record.h"

#include "base/text.h"
#include "measure/recording.h"
#include "recorder/recorder.h"
#include "request/output.h"

#include <errno.h>
#include <glib.h>
#include <libgen.h>
#include <stdlib.h>
#include <unistd.h>

enum { NOT_RUNNABLE = 126, NOT_FOUND = 127 };

const char *recorder_path(struct arena *arena)
{
    char *self = realpath("/proc/self/exe", NULL);
    const char *path = self ? arena_printf(arena, "%s/" RECORDER_PROGRAM, dirname(self)) : NULL;

    free(self);
    return path && access(path, X_OK) == 0 ? path : NULL;
}

const char *record_prepare_folder(const struct request *request)
{
    struct arena *arena = request->arena;
    const char *folder = recordings_folder(arena, request->config);

    recordings_expire(recordings_open(arena, &(struct config){0}), request->config, request->now);
    return folder ? arena_adopt(arena, g_canonicalize_filename(folder, NULL)) : NULL;
}

static int check_usage(const struct args *args, bool has_program, struct error *err)
{
    double interval_s = args_number(args, "interval");
    bool is_for_node = args_switch(args, "node");

    if (interval_s < RECORDER_SHORTEST_INTERVAL_S || interval_s > RECORDER_LONGEST_INTERVAL_S)
        return error_usage(err, "--interval takes %g to %g seconds", RECORDER_SHORTEST_INTERVAL_S,
                           RECORDER_LONGEST_INTERVAL_S);
    if (is_for_node && has_program)
        return error_usage(err, "--node records all jobs on this node, and takes no program");
    if (!is_for_node && !has_program)
        return error_usage(err, "name a program, as in 'muster record -- python train.py'");
    /* It is the program's own --out or --quiet, which must not be taken from it. */
    for (size_t i = 1; i < args->given.count; i++) {
        const char *name = args->given.items[i].param->name;

        if (text_equal(args->given.items[i - 1].param->name, "program") &&
            !text_equal(name, "program"))
            return error_usage(err, "put -- before the program, so that --%s stays its own", name);
    }
    return 0;
}

static void become_recorder(struct arena *arena, const struct args *args, const char *recorder,
                            const char *folder, const text_list *program)
{
    text_list words = {0};

    *VECTOR_PUSH(arena, words) = recorder;
    *VECTOR_PUSH(arena, words) = arena_printf(arena, "--out=%s", folder);
    *VECTOR_PUSH(arena, words) = arena_printf(arena, "--interval=%s", args_text(args, "interval"));
    if (args_given(args, "node-name"))
        *VECTOR_PUSH(arena, words) =
            arena_printf(arena, "--node-name=%s", args_text(args, "node-name"));
    if (args_switch(args, "quiet"))
        *VECTOR_PUSH(arena, words) = "--quiet";
    *VECTOR_PUSH(arena, words) = program->count ? "--" : "--node";
    VECTOR_EACH (word, *program)
        *VECTOR_PUSH(arena, words) = *word;
    *VECTOR_PUSH(arena, words) = NULL;
    execv(recorder, (char *const *)words.items);
}

static int run(struct request *request, struct error *err)
{
    struct arena *arena = request->arena;
    const struct args *args = &request->args;
    const char *recorder = recorder_path(arena), *folder = args_text(args, "out");
    text_list program = args_all(args, "program");
    int status;

    if (check_usage(args, program.count, err) < 0)
        return -1;
    folder = folder ? folder : recordings_folder(arena, request->config);
    if (recorder && folder)
        become_recorder(arena, args, recorder, folder, &program);
    error_set(err, folder ? "cannot start " RECORDER_PROGRAM ", which belongs beside muster"
                          : "there is no home for the recording; name a folder with --out");
    if (!program.count)
        return -1;
    output_message(arena, "muster: not recording: ", err->text);
    *VECTOR_PUSH(arena, program) = NULL;
    execvp(program.items[0], (char *const *)program.items);
    status = errno == ENOENT ? NOT_FOUND : NOT_RUNNABLE;
    error_system(err, "cannot run '%s'", program.items[0]);
    output_message(arena, "muster: ", err->text);
    return status;
}

const struct command record_command = {
    .name = "record",
    .topic = TOPIC_JOBS,
    .summary = "run a program, and measure its CPUs, memory and GPUs",
    .description =
        "Runs the program as if nothing stood in between, and exits as it did. Meanwhile it "
        "samples "
        "CPU time, memory, disk traffic and the job's own GPUs, for 'muster job', 'plot', 'waste' "
        "and 'ingest'. It works in any job script, and without a scheduler; 'muster submit' does "
        "it "
        "for you.\n"
        "With --node it records every job on this node by its cgroup, and needs no privilege.",
    .params =
        (const struct param[]){
            {"program", PARAM_TEXT, "PROGRAM", .flags = PARAM_POSITIONAL | PARAM_REPEATED,
             .help = "the program and its arguments, after --"},
            {"interval", PARAM_NUMBER, "SECONDS", .fallback = "10", .help = "between samples"},
            {"out", PARAM_PATH, "DIR",
             .help = "the folder for the recording; otherwise the site's, or your own"},
            {"quiet", PARAM_SWITCH, .help = "print no summary at the end"},
            {"node", PARAM_SWITCH, .help = "record every job on this node, until stopped"},
            {"node-name", PARAM_TEXT, "NAME",
             .help = "the scheduler's name for this node, if that is not its host name"},
            {0},
        },
    .examples = EXAMPLES(
        {"record -- python train.py", "in a job script, or anywhere"},
        {"record --interval 1 --out run1 -- ./solve", "then 'muster plot -c run1' draws it"},
        {"record --node", "for a site, on each node"}),
    .becomes_program = true,
    .run = run,
};
