#include "request/command.h"

#include "base/clock.h"
#include "base/process.h"
#include "demo/demo.h"

const struct param_group general_params = {
    "General",
    (const struct param[]){
        {"demo", PARAM_SWITCH, .flags = PARAM_LOCAL, .help = "use a made-up cluster and history"},
        {"config", PARAM_PATH, "FILE", .help = "read this configuration, not the usual one"},
        {"help", PARAM_SWITCH, .letter = 'h', .flags = PARAM_LOCAL, .help = "show this help"},
        {0},
    },
};

const struct param_group output_params = {
    "Output",
    (const struct param[]){
        {"format", PARAM_CHOICE, .choices = "table,csv,tsv,json,markdown,html,svg",
         .help = "how to write the answer"},
        {"json", PARAM_SWITCH, .flags = PARAM_LOCAL, .help = "the same as --format json"},
        {"csv", PARAM_SWITCH, .flags = PARAM_LOCAL, .help = "the same as --format csv"},
        {"output", PARAM_PATH, "FILE", .letter = 'o',
         .help = "write to this file; its ending picks the format"},
        {"table", PARAM_TEXT, "NAME", .help = "give only this table"},
        {"columns", PARAM_LIST, "A,B", .help = "give these columns, in this order"},
        {"sort", PARAM_LIST, "[-]A", .help = "sort by these columns; '-' puts the largest first"},
        {"limit", PARAM_INTEGER, "N", .help = "give the first N rows"},
        {"ascii", PARAM_SWITCH, .flags = PARAM_LOCAL, .help = "draw with plain ASCII"},
        {0},
    },
};

void request_init(struct request *request, struct arena *arena, const struct command *command)
{
    *request = (struct request){
        .arena = arena,
        .command = command,
        .args = {.arena = arena},
        .now = clock_now(),
    };
    args_declare(&request->args, command->params);
    for (const struct param_group *const *group = command->groups; group && *group; group++)
        args_declare(&request->args, (*group)->params);
    if (command->build)
        args_declare(&request->args, output_params.params);
    args_declare(&request->args, general_params.params);
}

int request_prepare(struct request *request, struct error *err)
{
    struct demo demo = {0};

    if (args_check_required(&request->args, err) < 0)
        return -1;
    if (args_switch(&request->args, "demo")) {
        if (demo_open(request->arena, request->now, &demo, err) < 0)
            return -1;
        request->demo_capture = demo.capture;
        request->demo_store = demo.store;
        request->demo_recordings = demo.recordings;
        request->now = demo.now;
    }
    if (!request->caller)
        request->caller = demo.caller ? demo.caller : process_user(request->arena);
    return 0;
}

struct shape request_shape(const struct request *request)
{
    const struct args *args = &request->args;

    return (struct shape){args_text(args, "table"), args_text(args, "columns"),
                          args_text(args, "sort"), args_integer(args, "limit")};
}

int request_answer(struct request *request, struct document **doc, struct error *err)
{
    const struct shape shape = request_shape(request);

    *doc = document_create(request->arena, request->command->name, request->now);
    if (request->demo_store) {
        document_fact(*doc, "Data", "demo");
        document_note(*doc, "Demo: this cluster, its people and its history are made up.");
    }
    if (request->command->build(request, *doc, err) < 0)
        return -1;
    return (*doc)->is_written ? 0 : document_shape(*doc, &shape, err);
}
