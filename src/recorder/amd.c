/* AMD's GPUs, through the files of the amdgpu driver. */
#include "base/text.h"
#include "recorder/gpu_driver.h"
#include "recorder/system.h"

#include <dirent.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define AMD_VENDOR "0x1002"

static bool read_card(char *text, size_t size, const char *card, const char *file)
{
    bool was_read =
        system_read(text, size, "%s/class/drm/%s/device/%s", system_sysfs(), card, file);

    text[strcspn(text, "\n")] = '\0';
    return was_read && *text;
}

static double read_number(const char *card, const char *file)
{
    char text[32];

    read_card(text, sizeof(text), card, file);
    return system_field(text, "");
}

static int64_t read_bytes(const char *card, const char *file)
{
    double bytes = read_number(card, file);

    return bytes >= 0 && bytes < 0x1p53 ? (int64_t)bytes : UNKNOWN;
}

/* From the first of FILES, which ends in NULL, that the card's monitor has. */
static double read_sensor(const char *card, const char *const *files)
{
    char path[PATH_MAX];
    double value = NAN;
    DIR *monitors;

    snprintf(path, sizeof(path), "%s/class/drm/%s/device/hwmon", system_sysfs(), card);
    if (!(monitors = opendir(path)))
        return NAN;
    for (const struct dirent *entry; isnan(value) && (entry = readdir(monitors));) {
        for (size_t i = 0; isnan(value) && files[i] && entry->d_name[0] != '.'; i++) {
            snprintf(path, sizeof(path), "hwmon/%s/%s", entry->d_name, files[i]);
            value = read_number(card, path);
        }
    }
    closedir(monitors);
    return value;
}

/* Not a connector, such as card0-DP-1. */
static int is_amd_card(const struct dirent *entry)
{
    char vendor[16];

    return text_starts(entry->d_name, "card") && !strchr(entry->d_name, '-') &&
           read_card(vendor, sizeof(vendor), entry->d_name, "vendor") &&
           text_equal(vendor, AMD_VENDOR);
}

static void read_gpu(const char *card, int number, struct gpu_reading *gpu)
{
    static const char *const power[] = {"power1_average", "power1_input", NULL};
    static const char *const temperature[] = {"temp1_input", "temp2_input", NULL};
    char id[32];

    *gpu = (struct gpu_reading){.is_amd = true,
                                .mem_bytes = read_bytes(card, "mem_info_vram_total"),
                                .sample = {.util_pct = read_number(card, "gpu_busy_percent"),
                                           .mem_used_bytes = read_bytes(card, "mem_info_vram_used"),
                                           .power_w = read_sensor(card, power) / 1e6,
                                           .temperature_c = read_sensor(card, temperature) / 1000}};
    snprintf(gpu->name, sizeof(gpu->name), "%d", number);
    read_card(gpu->model, sizeof(gpu->model), card, "product_name");
    if (read_card(id, sizeof(id), card, "unique_id"))
        snprintf(gpu->uuid, sizeof(gpu->uuid), "GPU-%s", id);
}

void amd_read(struct gpu_readings *readings)
{
    char folder[PATH_MAX];
    struct dirent **cards;
    int count;

    snprintf(folder, sizeof(folder), "%s/class/drm", system_sysfs());
    if ((count = scandir(folder, &cards, is_amd_card, versionsort)) < 0)
        return;
    for (int i = 0; i < count; i++) {
        if (readings->count < RECORDING_MOST_GPUS)
            read_gpu(cards[i]->d_name, i, &readings->gpus[readings->count++]);
        free(cards[i]);
    }
    free(cards);
}
