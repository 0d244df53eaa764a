/* Determined, read through its master's REST API. A pool is a partition, and an agent a node. */
#pragma once

#include "schedulers/scheduler.h"

extern const struct scheduler determined_scheduler;
