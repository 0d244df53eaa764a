#include "recorder/gpu_choice.h"

#include "base/text.h"

#include <stdlib.h>
#include <strings.h>

#define ALL_GPUS UINT64_MAX

/* A UUID may be cut short, as long as it names one GPU. */
static uint64_t find_uuid(const char *start, size_t length, const struct gpu_readings *seen)
{
    uint64_t found = 0;

    for (size_t i = 0; i < seen->count; i++) {
        if (strncasecmp(seen->gpus[i].uuid, start, length) == 0)
            found |= (uint64_t)1 << i;
    }
    return found & (found - 1) ? 0 : found;
}

/* As in CUDA, the list ends at the first item that is neither a number nor a UUID. */
static uint64_t parse_list(const char *list, const struct gpu_readings *seen)
{
    uint64_t chosen = 0;
    int64_t first, last;

    do {
        list += strspn(list, " ");
        if (text_starts(list, "GPU-") || text_starts(list, "MIG-")) {
            chosen |= find_uuid(list, strcspn(list, ", "), seen);
        } else if (digits_scan(&list, &first) == 0) {
            if (*list != '-' || (list++, digits_scan(&list, &last) < 0))
                last = first;
            for (; first <= last && first < RECORDING_MOST_GPUS; first++)
                chosen |= (uint64_t)1 << first;
        } else {
            break;
        }
        list += strcspn(list, ",");
    } while (*list++);
    return chosen;
}

struct gpu_choice gpu_choice_on_node(const struct node_job *job, const struct gpu_readings *seen)
{
    return (struct gpu_choice){job->gpus ? parse_list(job->gpus, seen) : 0};
}

static const char *visible_list(bool is_amd)
{
    const char *list = is_amd ? getenv("ROCR_VISIBLE_DEVICES") : NULL;

    list = list || !is_amd ? list : getenv("HIP_VISIBLE_DEVICES");
    return list ? list : getenv("CUDA_VISIBLE_DEVICES");
}

/* CUDA puts the fastest first, unless it is told to count as the driver does. */
static bool numbers_are_sure(const struct gpu_readings *seen)
{
    for (size_t i = 1; i < seen->count; i++) {
        const char *model = seen->gpus[i].model, *first = seen->gpus[0].model;

        if (!seen->gpus[i].is_amd && *model && *first && !text_equal(model, first))
            return text_equal(getenv("CUDA_DEVICE_ORDER"), "PCI_BUS_ID");
    }
    return true;
}

struct gpu_choice gpu_choice_inside(const struct node_job *job, const struct gpu_readings *seen)
{
    const char *visible = visible_list(seen->gpus[0].is_amd);
    bool has_uuids = text_starts(visible, "GPU-") || text_starts(visible, "MIG-");
    uint64_t held = gpu_choice_on_node(job, seen).chosen;

    /* Where a cgroup hides the others, those in sight are numbered anew. */
    if (job->sees_only_its_gpus || (size_t)__builtin_popcountll(held) >= seen->count)
        return (struct gpu_choice){ALL_GPUS};
    if (held && !has_uuids)
        return (struct gpu_choice){held};
    if (!visible)
        return (struct gpu_choice){job->scheduler ? 0 : ALL_GPUS, true};
    if (has_uuids || job->scheduler || numbers_are_sure(seen))
        return (struct gpu_choice){parse_list(visible, seen)};
    return (struct gpu_choice){parse_list(visible, seen) ? ALL_GPUS : 0, true};
}

bool gpu_choice_is_possible(const struct node_job *job)
{
    if (job->gpus)
        return *job->gpus;
    return !job->scheduler || job->sees_only_its_gpus || visible_list(true);
}
