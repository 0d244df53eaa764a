#include "request/filters.h"

#include "base/text.h"
#include "request/live_source.h"

const struct param_group filter_params = {
    "Filters (comma lists)",
    (const struct param[]){
        {"user", PARAM_LIST, "NAME", .letter = 'u', .help = "only these users"},
        {"me", PARAM_SWITCH, .help = "only you"},
        {"account", PARAM_LIST, "NAME", .letter = 'A', .help = "only these accounts"},
        {"partition", PARAM_LIST, "NAME", .letter = 'p', .help = "only these partitions or pools"},
        {"qos", PARAM_LIST, "NAME", .help = "only these QoS"},
        {"gpu-type", PARAM_LIST, "TYPE", .help = "only these types of GPU"},
        {"state", PARAM_LIST, "STATE", .help = "only these states, in Slurm's words"},
        {"cluster", PARAM_LIST, "NAME", .letter = 'M',
         .help = "only these clusters of the history; or the one to ask, if not this machine's"},
        {0},
    },
};

static int read_filter(struct request *request, struct document *doc, const char *states,
                       struct filter *filter, struct error *err)
{
    const struct args *args = &request->args;

    *filter = (struct filter){
        .user = args_text(args, "user"),
        .account = args_text(args, "account"),
        .partition = args_text(args, "partition"),
        .qos = args_text(args, "qos"),
        .gpu_type = args_text(args, "gpu-type"),
        .state = states,
        .cluster = args_text(args, "cluster"),
    };
    if (args_switch(args, "me")) {
        const char *caller = request_live_caller(request);

        if (!caller)
            return error_set(err, "cannot tell who you are; use --user NAME");
        filter->user =
            filter->user ? arena_printf(request->arena, "%s,%s", filter->user, caller) : caller;
    }
    if (doc)
        document_fact(doc, "Filters", filter_describe(request->arena, filter));
    return 0;
}

int request_filter(struct request *request, struct document *doc, struct filter *filter,
                   struct error *err)
{
    text_list states = args_all(&request->args, "state");

    VECTOR_EACH (state, states) {
        text_list words = job_state_words(request->arena);

        if (!job_state_word(*state))
            return error_usage(err, "--state: '%s' is not the state of a job%s", *state,
                               text_suggest(request->arena, *state, &words));
        *state = job_state_word(*state);
    }
    return read_filter(request, doc, states.count ? text_join(request->arena, &states, ",") : NULL,
                       filter, err);
}

int request_node_filter(struct request *request, struct document *doc, struct filter *filter,
                        struct error *err)
{
    char *states = text_upper(request->arena, args_text(&request->args, "state"));

    return read_filter(request, doc, states, filter, err);
}
