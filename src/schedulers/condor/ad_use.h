/* A running job's use, which its ad in the queue tells. */
#pragma once

#include "schedulers/condor/classad.h"
#include "schedulers/meter.h"

/* What ad_use() reads, as a comma list. */
#define AD_USE_ATTRIBUTES                                                                 \
    "LastJobLeaseRenewal,RemoteUserCpu,RemoteSysCpu,ResidentSetSize,ResidentSetSize_RAW," \
    "GPUsAverageUsage,GPUsMemoryUsage"

extern const struct meter condor_meter;

/* JOB is what was read of AD so far. NULL if the ad tells nothing yet. */
const struct live_use *ad_use(struct arena *arena, const struct classad *ad, const struct job *job);
