/* The part of NVIDIA's management library that the recorder calls. tests/support/nvml_stand_in.c is
 * built against NVIDIA's own header, and so checks these declarations. */
#pragma once

enum { NVML_OK = 0 };
enum { NVML_UTILIZATION_SAMPLES = 1, NVML_UNSIGNED_INT = 1, NVML_DIE_SENSOR = 0 };

typedef struct nvml_device *nvml_device;

struct nvml_memory {
    unsigned long long total, free, used; /* used includes what the driver reserves */
};

struct nvml_memory_2 {
    unsigned version;
    unsigned long long total, reserved, free, used;
};

#define NVML_MEMORY_2_VERSION ((unsigned)sizeof(struct nvml_memory_2) | 2U << 24)

struct nvml_utilization {
    unsigned gpu_pct, memory_pct;
};

struct nvml_sample {
    unsigned long long time_us;
    union {
        unsigned as_unsigned;
        unsigned long long widest;
    } value;
};

struct nvml_process {
    unsigned pid;
    unsigned long long used_bytes;
    unsigned gpu_instance, compute_instance;
};

/* Any may be NULL, with an older driver. */
struct nvml_calls {
    int (*init)(void);
    int (*count)(unsigned *count);
    int (*device)(unsigned index, nvml_device *device);
    int (*uuid)(nvml_device device, char *text, unsigned size);
    int (*model)(nvml_device device, char *text, unsigned size);
    int (*mig_mode)(nvml_device device, unsigned *current, unsigned *pending);
    int (*most_slices)(nvml_device device, unsigned *count);
    int (*slice)(nvml_device device, unsigned index, nvml_device *slice);
    int (*memory)(nvml_device device, struct nvml_memory *memory);
    int (*memory_2)(nvml_device device, struct nvml_memory_2 *memory);
    int (*utilization)(nvml_device device, struct nvml_utilization *utilization);
    int (*samples)(nvml_device device, int kind, unsigned long long after_us, int *type,
                   unsigned *count, struct nvml_sample *samples);
    int (*power_mw)(nvml_device device, unsigned *power);
    int (*energy_mj)(nvml_device device, unsigned long long *energy);
    int (*temperature_c)(nvml_device device, int sensor, unsigned *temperature);
    int (*processes)(nvml_device device, unsigned *count, struct nvml_process *processes);
};
