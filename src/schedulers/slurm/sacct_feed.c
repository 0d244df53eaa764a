#include "schedulers/slurm/sacct.h"
#include "schedulers/slurm/slurm.h"

#include <inttypes.h>

/* The name is last, and -p ends it in a delimiter, so it may hold line breaks. */
static const char fields[] =
    "JobID,JobIDRaw,Cluster,User,Account,QOS,Partition,State,ExitCode,Submit,Eligible,Start,End,"
    "ElapsedRaw,TimelimitRaw,NodeList,NTasks,ReqTRES,AllocTRES,TotalCPU,MaxRSS,TRESUsageInTot,"
    "ConsumedEnergyRaw,Constraints,AdminComment,JobName";

static int read_span(struct runner *runner, int64_t since, int64_t until, struct run_sink *sink,
                     struct error *err)
{
    struct call call = {
        .label = "sacct",
        .process =
            {
                .argv = WORDS("sacct", "-a", "-p", "-D", "--noconvert", "--delimiter=\x1f", "-S",
                              arena_printf(runner->arena, "uts%" PRId64, since), "-E",
                              arena_printf(runner->arena, "uts%" PRId64, until), "-o", fields),
                .environment = &slurm_environment,
            },
    };
    struct reading reading = {.fields = fields};

    if (zone_load(runner->arena, NULL, &reading.times.zone, err) < 0 ||
        runner_run(runner, &(struct call *){&call}, 1, err) < 0)
        return -1;
    if (sacct_read(input_of_text(runner->arena, "sacct", call.process.out, call.process.out_length),
                   &reading, sink, err) < 0)
        return error_prefix(err, "sacct");
    return 0;
}

const struct feed slurm_feed = {"slurm", "sacct", read_span};
