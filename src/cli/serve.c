/* Shows every view in a browser and over HTTP. */
#include "cli/registry.h"
#include "request/history_source.h"
#include "request/live_source.h"
#include "web/server.h"

static int run(struct request *request, struct error *err)
{
    return server_run(request, commands, err);
}

const struct command serve_command = {
    .name = "serve",
    .topic = TOPIC_SETUP,
    .summary = "the dashboard and the HTTP API",
    .description =
        "Serves the views as pages, as JSON and CSV under /api/v1, and as Prometheus gauges at "
        "/metrics. It changes nothing and sends nothing. With no scheduler at hand it shows the "
        "history alone.\n"
        "A login node is shared, so it needs a token even on loopback: a random one, which is in "
        "the URL that it prints, or that in MUSTER_TOKEN. Behind a proxy, the configuration says "
        "how to trust the proxy, and who is staff or a PI.",
    .params =
        (const struct param[]){
            {"listen", PARAM_TEXT, "ADDRESS", .flags = PARAM_LOCAL,
             .help =
                 "HOST:PORT or unix:PATH; otherwise loopback, on the first free port from 8501"},
            {"base-path", PARAM_TEXT, "PATH", .flags = PARAM_LOCAL,
             .help = "the path that a proxy puts it under"},
            {"refresh", PARAM_DURATION, "TIME", .flags = PARAM_LOCAL,
             .help = "the least time between readings of the scheduler; otherwise 15s"},
            {0},
        },
    .groups = PARAM_GROUPS(&history_params, &live_params),
    .examples = EXAMPLES({"serve", "for yourself, through ssh"},
                         {"serve --db jobs.parquet", "a saved history, on any machine"},
                         {"serve --listen unix:/run/muster/http.sock --base-path /muster",
                          "for everyone, behind a proxy"}),
    .run = run,
};
