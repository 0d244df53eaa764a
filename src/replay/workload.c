#include "replay/workload.h"

#include <glib.h>
#include <string.h>

static uint64_t mix(uint64_t bits)
{
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

double work_chance(uint64_t seed, uint64_t number)
{
    return (double)(mix(mix(seed + 1) + number) >> 11) * 0x1p-53;
}

/* Records have no padding, and equal texts have one address, so their bytes tell them apart. */
struct key {
    size_t bytes;
    const void *record;
};

static guint hash_key(gconstpointer item)
{
    const struct key *key = item;
    uint64_t hash = 0, word;

    for (size_t at = 0; at < key->bytes; at += sizeof(word)) {
        memcpy(&word, (const char *)key->record + at, sizeof(word));
        hash = mix(hash + word);
    }
    return (guint)hash;
}

static gboolean equal_keys(gconstpointer left, gconstpointer right)
{
    const struct key *a = left, *b = right;

    return memcmp(a->record, b->record, a->bytes) == 0;
}

static void destroy_places(void *places)
{
    g_hash_table_destroy(places);
}

static GHashTable *create_places(struct arena *arena)
{
    GHashTable *places = g_hash_table_new(hash_key, equal_keys);

    arena_defer(arena, destroy_places, places);
    return places;
}

struct catalogue *catalogue_create(struct arena *arena)
{
    struct catalogue *catalogue = ARENA_NEW(arena, struct catalogue);

    catalogue->arena = arena;
    catalogue->owner_places = create_places(arena);
    catalogue->demand_places = create_places(arena);
    catalogue->order_places = create_places(arena);
    return catalogue;
}

/* NEXT is the place that a new record gets. */
static size_t place_of(struct arena *arena, GHashTable *places, struct key key, size_t next)
{
    struct key *kept;
    gpointer place;

    if (g_hash_table_lookup_extended(places, &key, NULL, &place))
        return GPOINTER_TO_SIZE(place);
    kept = ARENA_NEW(arena, struct key);
    *kept = (struct key){key.bytes, memcpy(arena_alloc(arena, key.bytes), key.record, key.bytes)};
    g_hash_table_insert(places, kept, GSIZE_TO_POINTER(next));
    return next;
}

static void share_text(struct catalogue *catalogue, const char **text)
{
    char *kept = *text ? map_get(&catalogue->texts, *text) : NULL;

    if (*text && !kept) {
        kept = arena_strdup(catalogue->arena, *text);
        *map_place(catalogue->arena, &catalogue->texts, kept) = kept;
    }
    *text = kept;
}

int32_t catalogue_owner(struct catalogue *catalogue, struct owner owner)
{
    size_t place;

    share_text(catalogue, &owner.user);
    share_text(catalogue, &owner.account);
    share_text(catalogue, &owner.qos);
    share_text(catalogue, &owner.partition);
    place = place_of(catalogue->arena, catalogue->owner_places, (struct key){sizeof(owner), &owner},
                     catalogue->owners.count);
    if (place == catalogue->owners.count)
        *VECTOR_PUSH(catalogue->arena, catalogue->owners) = owner;
    return (int32_t)place;
}

int32_t catalogue_demand(struct catalogue *catalogue, struct demand demand)
{
    size_t place;

    share_text(catalogue, &demand.partition);
    share_text(catalogue, &demand.constraints);
    share_text(catalogue, &demand.gpu_type);
    place = place_of(catalogue->arena, catalogue->demand_places,
                     (struct key){sizeof(demand), &demand}, catalogue->demands.count);
    if (place == catalogue->demands.count)
        *VECTOR_PUSH(catalogue->arena, catalogue->demands) = demand;
    return (int32_t)place;
}

int32_t catalogue_order(struct catalogue *catalogue, struct order order)
{
    size_t place = place_of(catalogue->arena, catalogue->order_places,
                            (struct key){sizeof(order), &order}, catalogue->orders.count);

    if (place == catalogue->orders.count)
        *VECTOR_PUSH(catalogue->arena, catalogue->orders) = order;
    return (int32_t)place;
}

void workload_own_jobs(struct arena *arena, struct workload *workload)
{
    size_t count = workload->jobs.count;

    workload->jobs.items = memcpy(ARENA_ARRAY(arena, struct work, count), workload->jobs.items,
                                  count * sizeof(struct work));
    workload->jobs.capacity = count;
}

struct job demand_as_job(const struct demand *demand, struct gpu_count *type)
{
    *type = (struct gpu_count){demand->gpu_type, demand->gpus};
    return (struct job){
        .id = "replayed",
        .partition = demand->partition,
        .constraints = demand->constraints,
        .tasks = 1,
        .nodes = demand->nodes,
        .cpus = demand->cpus,
        .mem_bytes = demand->mem_bytes,
        .gpus = demand->gpus,
        .gpu_types = {type, demand->gpus > 0, 1},
        .time_limit_s = UNKNOWN,
    };
}
