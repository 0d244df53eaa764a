/* What Prometheus and sstat answer. */
#include "fuzz.h"

#include "assess/activity.h"
#include "measure/prometheus_api.h"
#include "schedulers/slurm/sstat.h"

void fuzz_one(struct arena *arena, char *text, size_t length)
{
    struct prometheus_query query = {0};
    struct live_use use;
    struct error err;
    struct job job;

    prometheus_read_answer(arena, text, length, &query, &err);
    VECTOR_EACH (series, query.series) {
        for (size_t i = 1; i < series->points.count; i++) {
            if (series->points.items[i].time <= series->points.items[i - 1].time)
                BUG("points out of order");
        }
    }
    job_init(&job);
    job.id = "12";
    job.nodes = job.gpus = job.start_time = 1;
    live_use_init(&use);
    sstat_read(arena, &(struct sstat_output){text, text, NULL, 100},
               &(job_list){&(const struct job *){&job}, 1}, &use);
    if (activity_of(arena, &job, &use, 100, 10).now_pct > 100)
        BUG("a GPU that is more than busy");
}
