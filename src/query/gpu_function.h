/* The GPU catalogue in SQL, so that a change to the configuration corrects stored jobs too. */
#pragma once

#include "engine/database.h"

/* Defines these, each of which gives NULL for unknown:
 *   catalogue_gpu_mem_bytes(gpu_type, node_list)                   of one GPU
 *   allocated_gpu_mem_bytes(gpus, gpu_type, gpu_types, node_list)  of all of a run's GPUs
 *   requested_gpu_mem_bytes(constraints, req_gpu_type)             the least asked of each GPU */
int gpu_function_register(struct database *database, const struct config *config,
                          struct error *err);
