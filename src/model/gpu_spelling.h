/* From a type of GPU as people type it to the cluster's own word. */
#pragma once

#include "model/snapshot.h"

/* "A100" may be "a100", or "NVIDIA A100-SXM4-80GB". TYPED itself if no node has such a type. */
const char *gpu_local_type(const struct snapshot *snapshot, const char *typed);
