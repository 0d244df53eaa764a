/* The configuration. */
#include "fuzz.h"

#include "cli/registry.h"
#include "model/gpu_catalogue.h"

void fuzz_one(struct arena *arena, char *text, size_t length)
{
    struct gpu_catalogue catalogue;
    struct config config;
    struct error err;

    if (config_parse(arena, "input", text, length, config_key_tables(arena), &config, &err) == 0)
        gpu_catalogue_load(arena, &config, &catalogue, &err);
}
