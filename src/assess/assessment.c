#include "assess/assessment.h"

#include "assess/sizing.h"
#include "measure/cover.h"
#include "measure/gpu_touch.h"
#include "query/run_function.h"

/* All that evidence_of() and size_for() read. assess/waste/judged.sql passes the same, in the order
 * of the store's columns. */
#define READ_COLUMNS                                                                           \
    GPU_TOUCH_COLUMNS                                                                          \
    "," WHOLE_USE_COLUMNS                                                                      \
    ",state,kind,application,elapsed_s,time_limit_s,nodes,cpus,req_cpus,mem_bytes,cpu_source," \
    "mem_estimated,mem_source,fullest_node_bytes,node_use,steps,preempted,"                    \
    "submit_time,start_time,end_time"

struct assessment {
    struct evidence evidence;
    struct size size;
};

#define EVIDENCE(name, type)                                            \
    {                                                                   \
#name, FIELD_##type, offsetof(struct assessment, evidence.name) \
    }
#define SIZE(name)                                                             \
    {                                                                          \
        "needed_" #name, FIELD_INTEGER, offsetof(struct assessment, size.name) \
    }

static const struct field assessment_fields[] = {
    EVIDENCE(cores, INTEGER),
    EVIDENCE(busy_cores, REAL),
    EVIDENCE(mem_used_bytes, INTEGER),
    EVIDENCE(gpus_touched, TRUTH),
    EVIDENCE(gpu_pct, REAL),
    EVIDENCE(gpu_mem_used_bytes, INTEGER),
    EVIDENCE(most_gpu_mem_bytes, INTEGER),
    EVIDENCE(fullest_gpu_bytes, INTEGER),
    SIZE(mem_bytes),
    SIZE(cores),
    SIZE(gpus),
    SIZE(gpu_mem_bytes),
    SIZE(time_limit_s),
};
static const struct record_type assessment_type = RECORD_TYPE(assessment);

static void assess(const void *run, void *result)
{
    struct assessment *assessment = result;

    assessment->evidence = evidence_of(run);
    assessment->size = size_for(run, &assessment->evidence);
}

int assessment_define(struct history *history, struct error *err)
{
    if (history->has_assessment)
        return 0;
    history->has_assessment = true;
    return run_function_define(history->database, "assess", READ_COLUMNS, &assessment_type, assess,
                               err);
}
