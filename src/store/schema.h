/* The store's columns, and where the model keeps each. docs/store.md explains them. */
#pragma once

#include "engine/record.h"

extern const struct record_type run_type, node_shape_type;
