/* Stands in for libnvidia-ml.so.1. It is built against NVIDIA's own header, so the recorder meets
 * the true types and constants. Each line of the file NVML_STAND_IN is a GPU, read anew at every
 * call:
 *
 *   UUID UTIL_PCT USED_MIB WATTS [mig=SLICES] [pid=PID] [hang] [crash] [lost] [bursts]
 *
 * With "bursts" it is busy half of the time, but never at the moment of asking. */
#include <nvml.h>

#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { MIB = 1 << 20, CARD_MIB = 81920, RESERVED_MIB = 700, SLICE_MIB = 9728, PER_SLICE = 256 };

struct gpu {
    char line[256], uuid[64];
    unsigned util_pct, used_mib, watts;
    unsigned slice; /* counts from 1; 0 for the whole */
};

static nvmlDevice_t handle_of(uintptr_t index, uintptr_t slice)
{
    return (nvmlDevice_t)(1 + index + slice * PER_SLICE);
}

static int read_gpu(nvmlDevice_t device, struct gpu *gpu)
{
    FILE *file = getenv("NVML_STAND_IN") ? fopen(getenv("NVML_STAND_IN"), "r") : NULL;
    uintptr_t index = ((uintptr_t)device - 1) % PER_SLICE;
    int found = file != NULL;

    for (uintptr_t i = 0; found && i <= index; i++)
        found = fgets(gpu->line, sizeof(gpu->line), file) != NULL;
    if (file)
        fclose(file);
    gpu->slice = (unsigned)(((uintptr_t)device - 1) / PER_SLICE);
    return found && sscanf(gpu->line, "%63s %u %u %u", gpu->uuid, &gpu->util_pct, &gpu->used_mib,
                           &gpu->watts) == 4;
}

static unsigned option(const struct gpu *gpu, const char *key)
{
    const char *found = strstr(gpu->line, key);

    return found ? (unsigned)atoi(found + strlen(key)) : 0;
}

#define READ(gpu)                                            \
    struct gpu gpu;                                          \
    if (!read_gpu(device, &gpu) || strstr(gpu.line, "lost")) \
    return NVML_ERROR_GPU_IS_LOST

static unsigned long long now_us(void)
{
    struct timespec now;

    clock_gettime(CLOCK_REALTIME, &now);
    return (unsigned long long)now.tv_sec * 1000000 + (unsigned long long)now.tv_nsec / 1000;
}

nvmlReturn_t nvmlInit_v2(void)
{
    struct gpu gpu;

    return read_gpu(handle_of(0, 0), &gpu) ? NVML_SUCCESS : NVML_ERROR_DRIVER_NOT_LOADED;
}

nvmlReturn_t nvmlDeviceGetCount_v2(unsigned *count)
{
    struct gpu gpu;

    for (*count = 0; read_gpu(handle_of(*count, 0), &gpu);)
        ++*count;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetHandleByIndex_v2(unsigned index, nvmlDevice_t *found)
{
    nvmlDevice_t device = *found = handle_of(index, 0);
    READ(gpu);

    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetUUID(nvmlDevice_t device, char *uuid, unsigned length)
{
    READ(gpu);
    if (gpu.slice)
        snprintf(uuid, length, "MIG-%s-%u", gpu.uuid + strlen("GPU-"), gpu.slice - 1);
    else
        snprintf(uuid, length, "%s", gpu.uuid);
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetName(nvmlDevice_t device, char *name, unsigned length)
{
    READ(gpu);
    snprintf(name, length, "NVIDIA A100-SXM4-80GB%s", gpu.slice ? " MIG 1g.10gb" : "");
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetMigMode(nvmlDevice_t device, unsigned *current, unsigned *pending)
{
    READ(gpu);
    *current = *pending = option(&gpu, "mig=") ? NVML_DEVICE_MIG_ENABLE : NVML_DEVICE_MIG_DISABLE;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetMaxMigDeviceCount(nvmlDevice_t device, unsigned *count)
{
    READ(gpu);
    *count = 7;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetMigDeviceHandleByIndex(nvmlDevice_t device, unsigned index,
                                                 nvmlDevice_t *slice)
{
    READ(gpu);
    *slice = handle_of((uintptr_t)device - 1, index + 1);
    return index < option(&gpu, "mig=") ? NVML_SUCCESS : NVML_ERROR_NOT_FOUND;
}

/* Slice N holds N + 1 times the line's memory. */
nvmlReturn_t nvmlDeviceGetMemoryInfo_v2(nvmlDevice_t device, nvmlMemory_v2_t *memory)
{
    READ(gpu);
    while (strstr(gpu.line, "hang"))
        pause();
    if (strstr(gpu.line, "crash"))
        raise(SIGKILL);
    if (memory->version != nvmlMemory_v2)
        return NVML_ERROR_ARGUMENT_VERSION_MISMATCH;
    memory->total = (unsigned long long)(gpu.slice ? SLICE_MIB : CARD_MIB) * MIB;
    memory->reserved = (unsigned long long)RESERVED_MIB * MIB;
    memory->used = (unsigned long long)gpu.used_mib * (gpu.slice ? gpu.slice : 1) * MIB;
    memory->free = memory->total - memory->reserved - memory->used;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetUtilizationRates(nvmlDevice_t device, nvmlUtilization_t *utilization)
{
    READ(gpu);
    *utilization = (nvmlUtilization_t){.gpu = gpu.util_pct, .memory = 7};
    return option(&gpu, "mig=") ? NVML_ERROR_NOT_SUPPORTED : NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetSamples(nvmlDevice_t device, nvmlSamplingType_t type,
                                  unsigned long long after_us, nvmlValueType_t *value_type,
                                  unsigned *count, nvmlSample_t *samples)
{
    READ(gpu);
    if (type != NVML_GPU_UTILIZATION_SAMPLES || !strstr(gpu.line, "bursts") || *count < 3)
        return NVML_ERROR_NOT_FOUND;
    *value_type = NVML_VALUE_TYPE_UNSIGNED_INT;
    *count = 3;
    samples[0] = (nvmlSample_t){after_us - 1, {.uiVal = 100}};
    samples[1] = (nvmlSample_t){now_us() + 1, {.uiVal = 100}};
    samples[2] = (nvmlSample_t){now_us() + 2, {.uiVal = 0}};
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetPowerUsage(nvmlDevice_t device, unsigned *milliwatts)
{
    READ(gpu);
    *milliwatts = gpu.watts * 1000;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetTotalEnergyConsumption(nvmlDevice_t device,
                                                 unsigned long long *millijoules)
{
    static unsigned long long counted_mj[PER_SLICE], counted_us[PER_SLICE];
    uintptr_t index = (uintptr_t)device % PER_SLICE;
    READ(gpu);
    unsigned long long until_us = now_us();

    counted_mj[index] += counted_us[index] ? gpu.watts * (until_us - counted_us[index]) / 1000 : 1;
    counted_us[index] = until_us;
    *millijoules = counted_mj[index];
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetTemperature(nvmlDevice_t device, nvmlTemperatureSensors_t sensor,
                                      unsigned *celsius)
{
    READ(gpu);
    *celsius = 30 + gpu.util_pct / 2;
    return sensor == NVML_TEMPERATURE_GPU ? NVML_SUCCESS : NVML_ERROR_INVALID_ARGUMENT;
}

nvmlReturn_t nvmlDeviceGetComputeRunningProcesses_v3(nvmlDevice_t device, unsigned *count,
                                                     nvmlProcessInfo_t *processes)
{
    READ(gpu);
    *count = option(&gpu, "pid=") ? 2 : 0;
    processes[0] = (nvmlProcessInfo_t){.pid = 1};
    processes[1] = (nvmlProcessInfo_t){.pid = option(&gpu, "pid=")};
    return NVML_SUCCESS;
}
