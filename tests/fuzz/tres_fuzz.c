/* TRES and GRES. */
#include "fuzz.h"

#include "model/gpu_catalogue.h"
#include "schedulers/slurm/sacctmgr.h"
#include "schedulers/slurm/tres.h"

void fuzz_one(struct arena *arena, char *text, size_t length)
{
    struct allowance caps = ALLOWANCE_NONE;
    struct tres tres;
    struct gres gres;

    (void)length;
    if (tres_parse(arena, text, &tres) == 0 && gpu_set_total(&tres.gpu_types) < 0)
        BUG("a negative count of GPUs");
    if (gres_parse(arena, text, &gres) == 0)
        gpu_set_describe(arena, &gres.gpus);
    sacctmgr_parse_caps(arena, text, &caps);
    gpu_catalogue_mem_bytes(&(struct gpu_catalogue){0}, text, NULL);
}
