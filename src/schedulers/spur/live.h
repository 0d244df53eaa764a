/* Spur's jobs, nodes and reservations. Each reader cuts its text up. */
#pragma once

#include "model/snapshot.h"

#define SPUR_SQUEUE_FORMAT "%i|%P|%a|%u|%T|%D|%q|%b|%N|%M|%l|%V|%S|%v|%r|%j"
#define SPUR_SINFO_FORMAT "%N|%P|%t|%c|%m|%G"

struct spur_live {
    struct arena *arena;
    struct snapshot *snapshot;
    struct map gpu_requests; /* by job id: "gpu:mi300x:2/node" */
    bool tells_gpus;         /* from 0.6 */
    bool tells_exclusive;    /* from 0.10 */
};

/* From scontrol show job or show node. */
int spur_read_records(struct spur_live *live, char *text, struct error *err);
/* From sinfo, for a release whose scontrol does not list the nodes. */
int spur_read_node_rows(struct spur_live *live, char *text, struct error *err);
/* Time limits and reservations from squeue, since scontrol lacks them before 0.10. */
void spur_read_job_rows(struct spur_live *live, char *text);
void spur_read_reservations(struct spur_live *live, const char *text);
/* Cuts a row of squeue or sinfo into at most MOST fields. Up to 0.4 one space joins them, whatever
 * the format says, so an empty field is two spaces. */
size_t spur_cut_row(char *row, char **fields, size_t most);
