/* The GPU catalogue in SQL, so that a change to the configuration corrects stored jobs too. */
#pragma once

#include "history/database.h"

/* Defines catalogue_gpu_mem_bytes(gpu_type, node_list): one GPU's memory, or NULL. */
int gpu_function_register(struct database *database, const struct config *config,
                          struct error *err);
