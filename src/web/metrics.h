/* GET /metrics: the figures of `who`, as Prometheus gauges. */
#pragma once

#include "web/server_state.h"

void metrics_answer(struct viewer_call *visit);
