/* The slot ads of condor_status, gathered into machines. */
#pragma once

#include "model/snapshot.h"
#include "schedulers/condor/classad_reader.h"

/* What slots_add_nodes() and slots_gpus() read, as a comma list. */
extern const char slot_attributes[];

struct slots {
    classad_list ads;
    classad_list devices; /* ads with a Machine and the attributes of slots_device_attributes() */

    /* Filled by slots_add_nodes(). */
    struct map by_name;
    struct map by_machine;
};

/* The attributes that describe single GPUs, for the slots whose GPUs differ. NULL if none do. */
const char *slots_device_attributes(struct arena *arena, const struct slots *slots);
int slots_add_nodes(struct arena *arena, struct slots *slots, struct snapshot *snapshot,
                    struct error *err);

/* Whether a job holds the slot. */
bool slot_is_claimed(const struct classad *slot);
/* The devices of the comma list IDS on a machine, by type. */
gpu_set slots_gpus(struct arena *arena, const struct slots *slots, const char *machine,
                   const char *ids);
