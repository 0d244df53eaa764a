/* NVIDIA's GPUs and MIG slices, through the library that comes with the driver. */
#include "recorder/gpu_driver.h"
#include "recorder/nvml_calls.h"
#include "recorder/process_tree.h"
#include "recorder/system.h"

#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define CALL(function, ...) (nvml.function && nvml.function(__VA_ARGS__) == NVML_OK)

enum { MOST_SAMPLES = 512, MOST_PROCESSES = 128 };

struct device {
    nvml_device handle; /* NULL for one that does not answer, which still has its number */
    bool is_slice;
    struct gpu_reading reading;
    unsigned long long sampled_until_us;
    double energy_j, energy_at_s;
};

static struct nvml_calls nvml;
static struct device devices[RECORDING_MOST_GPUS];
static size_t device_count;

static bool load_library(void)
{
    const struct {
        const char *name;
        void *place;
    } symbols[] = {
        {"nvmlInit_v2", &nvml.init},
        {"nvmlDeviceGetCount_v2", &nvml.count},
        {"nvmlDeviceGetHandleByIndex_v2", &nvml.device},
        {"nvmlDeviceGetUUID", &nvml.uuid},
        {"nvmlDeviceGetName", &nvml.model},
        {"nvmlDeviceGetMigMode", &nvml.mig_mode},
        {"nvmlDeviceGetMaxMigDeviceCount", &nvml.most_slices},
        {"nvmlDeviceGetMigDeviceHandleByIndex", &nvml.slice},
        {"nvmlDeviceGetMemoryInfo", &nvml.memory},
        {"nvmlDeviceGetMemoryInfo_v2", &nvml.memory_2},
        {"nvmlDeviceGetUtilizationRates", &nvml.utilization},
        {"nvmlDeviceGetSamples", &nvml.samples},
        {"nvmlDeviceGetPowerUsage", &nvml.power_mw},
        {"nvmlDeviceGetTotalEnergyConsumption", &nvml.energy_mj},
        {"nvmlDeviceGetTemperature", &nvml.temperature_c},
        {"nvmlDeviceGetComputeRunningProcesses_v3", &nvml.processes},
    };
    void *library = dlopen("libnvidia-ml.so.1", RTLD_LAZY);

    for (size_t i = 0; library && i < ARRAY_LEN(symbols); i++) {
        void *symbol = dlsym(library, symbols[i].name);

        memcpy(symbols[i].place, &symbol, sizeof(symbol));
    }
    return nvml.init && nvml.init() == NVML_OK;
}

static void add_device(nvml_device handle, unsigned index, int slice)
{
    if (device_count == ARRAY_LEN(devices))
        return;
    struct device *device = &devices[device_count++];
    struct gpu_reading *reading = &device->reading;

    *device = (struct device){.handle = handle,
                              .is_slice = slice >= 0,
                              .reading.mem_bytes = UNKNOWN,
                              .sampled_until_us = (unsigned long long)(system_time() * 1e6),
                              .energy_j = NAN};
    if (slice < 0)
        snprintf(reading->name, sizeof(reading->name), "%u", index);
    else
        snprintf(reading->name, sizeof(reading->name), "%u/%d", index % 1000, slice % 1000);
    if (handle && !CALL(uuid, handle, reading->uuid, sizeof(reading->uuid)))
        reading->uuid[0] = '\0';
    if (handle && !CALL(model, handle, reading->model, sizeof(reading->model)))
        reading->model[0] = '\0';
}

static void find_devices(void)
{
    unsigned count;

    if (!load_library() || !CALL(count, &count))
        return;
    for (unsigned index = 0; index < count; index++) {
        unsigned is_split, pending, slices;
        nvml_device handle, slice;

        if (!CALL(device, index, &handle)) {
            add_device(NULL, index, -1);
        } else if (CALL(mig_mode, handle, &is_split, &pending) && is_split &&
                   CALL(most_slices, handle, &slices)) {
            for (unsigned i = 0; i < slices; i++) {
                if (CALL(slice, handle, i, &slice))
                    add_device(slice, index, (int)i);
            }
        } else {
            add_device(handle, index, -1);
        }
    }
}

/* The driver keeps the readings of the last few seconds. Their mean misses no burst. */
static double read_util_pct(struct device *device)
{
    struct nvml_sample samples[MOST_SAMPLES];
    unsigned long long after_us = device->sampled_until_us;
    unsigned count = MOST_SAMPLES;
    struct nvml_utilization now;
    double sum = 0, taken = 0;
    int type;

    if (!CALL(samples, device->handle, NVML_UTILIZATION_SAMPLES, after_us, &type, &count,
              samples) ||
        type != NVML_UNSIGNED_INT || count > MOST_SAMPLES)
        count = 0;
    for (unsigned i = 0; i < count; i++) {
        if (samples[i].time_us <= after_us || samples[i].value.as_unsigned > 100)
            continue;
        sum += samples[i].value.as_unsigned;
        taken++;
        if (samples[i].time_us > device->sampled_until_us)
            device->sampled_until_us = samples[i].time_us;
    }
    if (taken > 0)
        return sum / taken;
    return CALL(utilization, device->handle, &now) && now.gpu_pct <= 100 ? (double)now.gpu_pct
                                                                         : NAN;
}

static double read_power_w(struct device *device)
{
    double before_j = device->energy_j, before_s = device->energy_at_s;
    unsigned long long energy_mj;
    unsigned power_mw;

    device->energy_j = CALL(energy_mj, device->handle, &energy_mj) ? (double)energy_mj / 1000 : NAN;
    device->energy_at_s = system_elapsed_s();
    if (device->energy_j > before_j)
        return (device->energy_j - before_j) / (device->energy_at_s - before_s);
    return CALL(power_mw, device->handle, &power_mw) ? power_mw / 1000.0 : NAN;
}

static void read_memory(struct device *device)
{
    struct nvml_memory_2 memory = {.version = NVML_MEMORY_2_VERSION};
    struct nvml_memory old;

    if (!CALL(memory_2, device->handle, &memory)) {
        if (!CALL(memory, device->handle, &old))
            return;
        memory = (struct nvml_memory_2){.total = old.total, .used = old.used};
    }
    device->reading.mem_bytes = (int64_t)memory.total;
    device->reading.sample.mem_used_bytes = (int64_t)memory.used;
}

static bool is_others(const struct device *device, pid_t ancestor)
{
    struct nvml_process processes[MOST_PROCESSES];
    unsigned count = MOST_PROCESSES;

    if (!CALL(processes, device->handle, &count, processes))
        return false;
    for (unsigned i = 0; i < count; i++) {
        for (pid_t pid = (pid_t)processes[i].pid; pid > 0; pid = process_parent(pid)) {
            if (pid == ancestor)
                return false;
        }
    }
    return count > 0;
}

static void read_device(struct device *device, pid_t ancestor)
{
    struct gpu_sample *sample = &device->reading.sample;
    unsigned temperature_c;

    *sample = gpu_sample_at(NAN, 0);
    if (!device->handle)
        return;
    read_memory(device);
    device->reading.is_others = ancestor && is_others(device, ancestor);
    /* The rest is known only of the whole GPU, which a slice shares with its neighbours. */
    if (device->is_slice)
        return;
    sample->util_pct = read_util_pct(device);
    sample->power_w = read_power_w(device);
    if (CALL(temperature_c, device->handle, NVML_DIE_SENSOR, &temperature_c))
        sample->temperature_c = temperature_c;
}

void nvidia_read(struct gpu_readings *readings, pid_t ancestor)
{
    static bool has_looked;

    if (!has_looked)
        find_devices();
    has_looked = true;
    for (size_t i = 0; i < device_count && readings->count < RECORDING_MOST_GPUS; i++) {
        read_device(&devices[i], ancestor);
        readings->gpus[readings->count++] = devices[i].reading;
    }
}
