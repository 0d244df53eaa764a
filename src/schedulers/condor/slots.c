#include "schedulers/condor/slots.h"

#include "base/text.h"

#include <string.h>
#include <sys/param.h>

enum { MOST_DEVICES_ASKED = 1000 }; /* keeps the list below the longest argument */

const char slot_attributes[] =
    "Name,Machine,SlotType,State,Activity,Offline,Draining,DrainReason,BackfillSlot,Cpus,Memory,"
    "GPUs,TotalCpus,TotalMemory,TotalGPUs,TotalSlotCpus,TotalSlotMemory,TotalSlotGPUs,AssignedGPUs,"
    "GPUs_DeviceName,GPUs_GlobalMemoryMb,CUDADeviceName,CUDAGlobalMemoryMb,RemoteOwner,"
    "AccountingGroup,JobId,GlobalJobId,JobStart";

enum slot_resource { CPUS, MEMORY_MIB, GPUS, RESOURCES };

static const struct {
    const char *in_slot, *of_slot, *of_startd;
} resource_names[RESOURCES] = {
    {"Cpus", "TotalSlotCpus", "TotalCpus"},
    {"Memory", "TotalSlotMemory", "TotalMemory"},
    {"GPUs", "TotalSlotGPUs", "TotalGPUs"},
};

typedef VECTOR(const struct classad *) ad_list;

struct machine {
    const char *name;
    ad_list slots;
    ad_list descriptions; /* the ads that may describe its GPUs */
};

struct device {
    const char *type;
    int64_t mem_mib;
};

static bool is_of_type(const struct classad *slot, const char *type)
{
    return text_equal(classad_text(slot, "SlotType"), type) ||
           classad_is_true(slot, *type == 'P' ? "PartitionableSlot" : "DynamicSlot");
}

bool slot_is_claimed(const struct classad *slot)
{
    return !is_of_type(slot, "Partitionable") &&
           text_in_list("Claimed,Preempting", classad_text(slot, "State"));
}

static const char *nested_name(struct arena *arena, const char *id)
{
    char *name = arena_printf(arena, "GPUs_%s", id);

    for (char *c = name; (c = strpbrk(c, "-/:"));)
        *c = '_';
    return name;
}

static struct device device_in(struct arena *arena, const struct classad *ad, const char *prefix)
{
    return (struct device){classad_text(ad, arena_printf(arena, "%sDeviceName", prefix)),
                           classad_integer(ad, arena_printf(arena, "%sGlobalMemoryMb", prefix))};
}

static void complete(struct device *device, struct device from)
{
    device->type = device->type ? device->type : from.type;
    device->mem_mib = known_or(device->mem_mib, from.mem_mib);
}

/* What all of a slot's devices have in common. */
static struct device common_device(struct arena *arena, const struct classad *slot)
{
    struct device device = device_in(arena, slot, "GPUs_");

    if (!device.type || !known(device.mem_mib))
        complete(&device, device_in(arena, slot, "CUDA"));
    return device;
}

static struct device find_device(struct arena *arena, const struct machine *machine, const char *id)
{
    struct device device = {NULL, UNKNOWN};

    VECTOR_EACH (ad, machine->descriptions) {
        const char *assigned = classad_text(*ad, "AssignedGPUs");

        if (assigned && strstr(assigned, id))
            complete(&device, common_device(arena, *ad));
        if (device.type && known(device.mem_mib))
            break;
        complete(&device, device_in(arena, classad_get(*ad, nested_name(arena, id)), ""));
        complete(&device, device_in(arena, *ad, id));
    }
    return device;
}

const char *slots_device_attributes(struct arena *arena, const struct slots *slots)
{
    text_list names = {0};
    struct map seen = {0};

    VECTOR_EACH (slot, slots->ads) {
        text_list ids = text_split(arena, classad_text(slot, "AssignedGPUs"), ',');
        struct device device = ids.count ? common_device(arena, slot) : (struct device){0};

        if (device.type && known(device.mem_mib))
            continue;
        VECTOR_EACH (id, ids) {
            if (names.count >= MOST_DEVICES_ASKED || !map_add(arena, &seen, *id))
                continue;
            *VECTOR_PUSH(arena, names) =
                strchr(*id, '-') ? nested_name(arena, *id)
                                 : arena_printf(arena, "%s,%sDeviceName,%sGlobalMemoryMb",
                                                nested_name(arena, *id), *id, *id);
        }
    }
    return names.count ? arena_printf(arena, "Machine,%s", text_join(arena, &names, ",")) : NULL;
}

gpu_set slots_gpus(struct arena *arena, const struct slots *slots, const char *machine_name,
                   const char *ids)
{
    const struct machine *machine = map_get(&slots->by_machine, machine_name);
    text_list list = text_split(arena, ids, ',');
    gpu_set gpus = {0};

    VECTOR_EACH (id, list)
        gpu_set_add(arena, &gpus, machine ? find_device(arena, machine, *id).type : NULL, 1);
    return gpus;
}

/* A machine without GPUs has no GPU attributes. */
static int64_t amount(const struct classad *slot, enum slot_resource resource, const char *name)
{
    int64_t value = classad_integer(slot, name);

    if (resource == GPUS && !classad_get(slot, name))
        return 0;
    return value < 0 || value > INT32_MAX ? UNKNOWN : value;
}

/* Every slot repeats its startd's totals, and a machine may run several startds. */
static int64_t total_of(struct arena *arena, const struct machine *machine,
                        enum slot_resource resource)
{
    struct map startds = {0};
    int64_t total = 0;

    VECTOR_EACH (slot, machine->slots) {
        const char *name = classad_text(*slot, "Name"), *startd = name ? strchr(name, '@') : NULL;

        if (!classad_get(*slot, resource_names[resource].of_startd))
            total = known_sum(total, amount(*slot, resource, resource_names[resource].in_slot));
        else if (map_add(arena, &startds, startd))
            total = known_sum(total, amount(*slot, resource, resource_names[resource].of_startd));
    }
    return total;
}

/* A partitionable slot tells what it has given away, even if its dynamic slots are not listed.
 * Either ad may be the older one, so the larger figure counts. */
static int64_t held_of(const struct machine *machine, enum slot_resource resource)
{
    int64_t in_static = 0, in_dynamic = 0, given_away = 0;

    VECTOR_EACH (slot, machine->slots) {
        int64_t has = amount(*slot, resource, resource_names[resource].in_slot);
        int64_t had = classad_integer(*slot, resource_names[resource].of_slot);

        if (is_of_type(*slot, "Dynamic"))
            in_dynamic = known_sum(in_dynamic, has);
        else if (slot_is_claimed(*slot))
            in_static = known_sum(in_static, has);
        else if (is_of_type(*slot, "Partitionable") && known(has) && had >= has &&
                 !classad_is_true(*slot, "BackfillSlot"))
            given_away += had - has;
    }
    return known_sum(in_static, known(in_dynamic) ? MAX(given_away, in_dynamic) : UNKNOWN);
}

static void add_devices(struct arena *arena, const struct machine *machine, bool only_claimed,
                        gpu_set *gpus, struct node *node)
{
    struct map seen = {0};

    VECTOR_EACH (slot, machine->descriptions) {
        text_list ids = text_split(arena, classad_text(*slot, "AssignedGPUs"), ',');

        if (!is_of_type(*slot, "Dynamic") && only_claimed && !slot_is_claimed(*slot))
            continue;
        VECTOR_EACH (id, ids) {
            struct device device = find_device(arena, machine, *id);

            if (!map_add(arena, &seen, *id))
                continue;
            gpu_set_add(arena, gpus, device.type, 1);
            if (device.mem_mib > 0 && device.mem_mib <= INT32_MAX)
                node->gpu_mem_bytes =
                    MIN(known_or(node->gpu_mem_bytes, INT64_MAX), device.mem_mib * MIB);
        }
    }
}

/* COUNT GPUs, of the types that the devices in sight have. */
static gpu_set fit_to_count(struct arena *arena, gpu_set seen, int64_t count, const char *fallback)
{
    gpu_set gpus = {0};

    if (gpu_set_total(&seen) == count)
        return seen;
    if (seen.count)
        fallback = seen.count == 1 ? seen.items[0].type : NULL;
    gpu_set_add(arena, &gpus, fallback, count);
    return gpus;
}

static void set_gpus(struct arena *arena, const struct machine *machine, struct node *node)
{
    int64_t total = total_of(arena, machine, GPUS), held = held_of(machine, GPUS);
    const char *type = total > 0 ? common_device(arena, machine->slots.items[0]).type : NULL;
    gpu_set all = {0}, claimed = {0};

    if (!known(total))
        return;
    add_devices(arena, machine, false, &all, node);
    add_devices(arena, machine, true, &claimed, node);
    claimed = fit_to_count(arena, claimed, MIN(held, total), NULL);
    node_set_gpus(arena, node, fit_to_count(arena, all, total, type),
                  known(held) ? &claimed : NULL);
}

static void set_state(struct arena *arena, const struct machine *machine, struct node *node)
{
    static const char usual[] = "Unclaimed,Matched,Claimed,Preempting,Backfill,Owner";
    const char *state = node->cpus_held < node->cpus ? "MIXED" : "ALLOCATED", *flag = "";
    bool all_with_owner = true;

    if (node->cpus_held <= 0 && node->gpus_held <= 0)
        state = "IDLE";
    VECTOR_EACH (slot, machine->slots) {
        const char *word = classad_text(*slot, "State");

        all_with_owner &= text_equal(word, "Owner") || is_of_type(*slot, "Dynamic");
        if (classad_is_true(*slot, "Offline")) {
            state = "DOWN";
            node->reason = "it is offline";
        } else if (classad_is_true(*slot, "Draining") || text_equal(word, "Drained")) {
            flag = "+DRAIN";
            node->reason = node->reason ? node->reason : classad_text(*slot, "DrainReason");
        } else if (!text_in_list(usual, word)) {
            state = "UNKNOWN";
            node->reason = word ? arena_printf(arena, "a slot is in state '%s'", word) : NULL;
        }
    }
    if (all_with_owner && text_equal(classad_text(machine->slots.items[0], "State"), "Owner")) {
        flag = "+BLOCKED";
        node->reason = "its START policy keeps it for its owner";
    }
    node_set_state(arena, node, arena_printf(arena, "%s%s", state, flag));
}

static void read_machine(struct arena *arena, const struct machine *machine, struct node *node)
{
    node->name = machine->name;
    node->cpus = total_of(arena, machine, CPUS);
    node->cpus_held = held_of(machine, CPUS);
    node->mem_bytes = known_product(total_of(arena, machine, MEMORY_MIB), MIB);
    node->mem_held_bytes = known_product(held_of(machine, MEMORY_MIB), MIB);
    set_gpus(arena, machine, node);
    set_state(arena, machine, node);
}

static bool lacks_parent(const struct machine *machine)
{
    VECTOR_EACH (slot, machine->slots) {
        if (!is_of_type(*slot, "Dynamic"))
            return false;
    }
    return true;
}

int slots_add_nodes(struct arena *arena, struct slots *slots, struct snapshot *snapshot,
                    struct error *err)
{
    VECTOR(struct machine *) machines = {0};
    int64_t partial = 0;

    VECTOR_EACH (slot, slots->ads) {
        const char *name = classad_text(slot, "Name"), *host = classad_text(slot, "Machine");
        struct machine *machine = map_get(&slots->by_machine, host);

        if (!host)
            return error_set(err, "slot '%s' has no Machine attribute", name ? name : "");
        if (name && map_get(&slots->by_name, name))
            continue;
        *map_place(arena, &slots->by_name, name) = slot;
        if (!machine) {
            machine = *VECTOR_PUSH(arena, machines) = ARENA_NEW(arena, struct machine);
            machine->name = host;
            *map_place(arena, &slots->by_machine, host) = machine;
        }
        *VECTOR_PUSH(arena, machine->slots) = slot;
        if (classad_text(slot, "AssignedGPUs"))
            *VECTOR_PUSH(arena, machine->descriptions) = slot;
    }
    VECTOR_EACH (ad, slots->devices) {
        struct machine *machine = map_get(&slots->by_machine, classad_text(ad, "Machine"));

        if (machine && ad->members.count > 1)
            *VECTOR_PUSH(arena, machine->descriptions) = ad;
    }
    VECTOR_EACH (machine, machines) {
        read_machine(arena, *machine, snapshot_add_node(arena, snapshot));
        partial += lacks_parent(*machine);
    }
    if (partial)
        snapshot_note(arena, snapshot,
                      "For %s only some dynamic slots are listed, so more may be in use there.",
                      count_of(arena, partial, "machine"));
    return 0;
}
