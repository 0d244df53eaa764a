#include "schedulers/job_option.h"

#include "base/text.h"

#include <inttypes.h>

/* "{}" stands for the amount and "{type}" for the GPU's type. */
static const struct wording {
    const char *scheduler;
    const char *options[SETTING_HOURS + 1];
} wordings[] = {
    {"slurm",
     {[SETTING_GPUS] = "--gpus={}",
      [SETTING_GPU_TYPE] = "--gpus={type}:{}",
      [SETTING_CORES] = "--cpus-per-task={}",
      [SETTING_MEMORY] = "--mem={}G",
      [SETTING_NODES] = "--nodes={}",
      [SETTING_HOURS] = "--time={}:00:00"}},
    {"condor",
     {[SETTING_GPUS] = "request_gpus = {}",
      [SETTING_GPU_TYPE] = "require_gpus = regexp(\"{type}\", DeviceName, \"i\")",
      [SETTING_CORES] = "request_cpus = {}",
      [SETTING_MEMORY] = "request_memory = {}G",
      [SETTING_NODES] = "machine_count = {}",
      [SETTING_HOURS] = "allowed_execute_duration = {} * 3600"}},
    {"determined",
     {[SETTING_GPUS] = "--config resources.slots={}",
      [SETTING_HOURS] = "--config idle_timeout={}h"}},
};

const char *job_option_text(struct arena *arena, const char *scheduler, enum job_setting setting,
                            int64_t amount, const char *gpu_type)
{
    const struct wording *wording = &wordings[0];
    const char *option;

    for (size_t i = 0; i < ARRAY_LEN(wordings); i++) {
        if (text_equal(wordings[i].scheduler, scheduler))
            wording = &wordings[i];
    }
    option = wording->options[setting];
    if (!option || (setting == SETTING_GPU_TYPE && !gpu_type))
        return NULL;
    if (wording == &wordings[0] && setting == SETTING_GPUS && amount == 0)
        return "remove --gpus or --gres=gpu";
    option = text_replace(arena, option, "{}", arena_printf(arena, "%" PRId64, amount));
    return gpu_type ? text_replace(arena, option, "{type}", gpu_type) : option;
}
