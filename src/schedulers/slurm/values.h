/* Single values as Slurm prints them. Each takes NULL, and gives unknown for any of Slurm's
 * spellings of "no value"; the parsers fail only on text that is neither. */
#pragma once

#include "base/units.h"

/* TEXT, or NULL if it means "no value". */
const char *slurm_text(const char *text);
/* Also "2.5K", and the lower end of "2-4". */
int slurm_count(const char *text, int64_t *count);
int slurm_time(const char *text, int64_t *time);
/* A bare number counts BARE_UNIT_S. UNLIMITED is unknown. */
int slurm_duration(const char *text, int64_t bare_unit_s, int64_t *seconds);
/* A job's BYTES on its NODES; unknown if that is the 1M that a node has where memory is not
 * scheduled. */
int64_t slurm_job_memory(int64_t bytes, int64_t nodes);
/* From a job's Exclusive, which may be NULL or empty, and its OverSubscribe. */
bool slurm_is_exclusive(const char *exclusive, const char *over_subscribe);
