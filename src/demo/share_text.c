/* What sprio and sshare would print. The demo's queue goes by age, so its shares only inform. */
#include "base/map.h"
#include "demo/cluster.h"

#include <inttypes.h>
#include <math.h>

#define HALF_LIFE_S (7.0 * DAY_S)

void demo_print_priorities(const struct demo_cluster *cluster, struct buffer *out)
{
    VECTOR_EACH (job, cluster->jobs) {
        int64_t age = -job->submit_s / MINUTE_S;

        if (!known(job->start_s))
            buffer_printf(out, "%" PRId64 "|%" PRId64 "|0|%" PRId64 "|0|1000|0||0|0|0\n", job->id,
                          1000 + age, age);
    }
}

void demo_print_shares(const struct demo_cluster *cluster, struct buffer *out)
{
    VECTOR(const struct person *) people = {0};
    struct map uses = {0};
    double all = 0;

    VECTOR_EACH (job, cluster->jobs) {
        double **use = (double **)map_place(cluster->arena, &uses, job->person->name);
        double end_s = known(job->start_s) ? fmin((double)(job->start_s + job->length_s), 0) : 0;
        double more = known(job->start_s) ? fmax(end_s - (double)job->start_s, 0) * job->nodes *
                                                job->cpus * exp2(end_s / HALF_LIFE_S)
                                          : 0;

        if (!*use) {
            *use = ARENA_NEW(cluster->arena, double);
            *VECTOR_PUSH(cluster->arena, people) = job->person;
        }
        **use += more;
        all += more;
    }
    VECTOR_EACH (person, people) {
        double use = *(double *)map_get(&uses, (*person)->name);

        buffer_printf(out, "%s|%s|%.0f|%f\n", (*person)->account, (*person)->name, use,
                      exp2(-use / all * (double)people.count));
    }
}
