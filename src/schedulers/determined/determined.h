/* Determined, read through its master's REST API. A pool is a partition, and an agent a node. */
#pragma once

#include "schedulers/scheduler.h"

extern const struct scheduler determined_scheduler;

extern const struct submitter determined_submitter;
extern const struct examiner determined_examiner;
extern const struct anonymizer determined_anonymizer;

extern const struct config_key determined_submit_config_keys[];
