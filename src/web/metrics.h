/* GET /metrics: the figures of `who`, as Prometheus gauges. */
#pragma once

#include "web/site.h"

void metrics_answer(struct visit *visit);
