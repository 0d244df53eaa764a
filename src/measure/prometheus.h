/* Prometheus as a source of use. */
#pragma once

#include "measure/use_source.h"

extern const struct use_source prometheus_source;
