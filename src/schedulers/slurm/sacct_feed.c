#include "schedulers/slurm/sacct.h"
#include "schedulers/slurm/slurm.h"

#include <inttypes.h>

/* The name is last, and -p ends it in a delimiter, so it may hold line breaks. */
static const char fields[] =
    "JobID,JobIDRaw,Cluster,User,Account,QOS,Partition,State,ExitCode,Submit,Eligible,Start,End,"
    "ElapsedRaw,TimelimitRaw,NodeList,ReqTRES,AllocTRES,JobName";

static int read_span(struct runner *runner, int64_t since, int64_t until, struct run_sink *sink,
                     struct error *err)
{
    struct call call = {
        .label = "sacct",
        .process =
            {
                .argv = WORDS("sacct", "-a", "-p", "-D", "-X", "--noconvert", "--delimiter=\x1f",
                              "-S", arena_printf(runner->arena, "uts%" PRId64, since), "-E",
                              arena_printf(runner->arena, "uts%" PRId64, until), "-o", fields),
                .environment = &slurm_environment,
            },
    };
    FILE *output;
    int rc;

    if (runner_run(runner, &(struct call *){&call}, 1, err) < 0)
        return -1;
    output = fmemopen(call.process.out, call.process.out_length, "r");
    if (!output)
        return error_system(err, "cannot read the answer of sacct");
    rc = sacct_read(output, sink, err);
    fclose(output);
    return rc < 0 ? error_prefix(err, "sacct") : 0;
}

const struct feed slurm_feed = {"slurm", "sacct", read_span};
