#include "model/job_index.h"

#include "base/text.h"

#include <string.h>

#define PART_MARKS "_+."

struct entry {
    const struct job *job;
    struct entry *next;
};

struct job_index {
    struct arena *arena;
    struct map entries; /* by an id less its part, and by the scheduler's own id */
};

static const char *base_of(struct arena *arena, const char *id)
{
    size_t length = strcspn(id, PART_MARKS);

    return id[length] ? arena_strndup(arena, id, length) : id;
}

static void add(struct job_index *index, const char *key, const struct job *job)
{
    struct entry *entry = ARENA_NEW(index->arena, struct entry);
    void **place = map_place(index->arena, &index->entries, key);

    *entry = (struct entry){job, *place};
    *place = entry;
}

struct job_index *job_index_create(struct arena *arena, const struct snapshot *snapshot)
{
    struct job_index *index = ARENA_NEW(arena, struct job_index);

    index->arena = arena;
    /* Backwards, so that each chain is in the order of the queue. */
    for (size_t i = snapshot->jobs.count; i--;) {
        const struct job *job = &snapshot->jobs.items[i];
        const char *base = base_of(arena, job->id);

        add(index, base, job);
        if (job->source_id && !text_equal(job->source_id, base))
            add(index, job->source_id, job);
    }
    return index;
}

static bool is_meant(const struct job *job, const char *id)
{
    const char *part = id + strcspn(id, PART_MARKS), *ranges = strstr(job->id, "_[");
    int64_t task;

    if (!*part || text_equal(part, "_*") || text_equal(job->id, id))
        return true;
    return ranges && *part == '_' && integer_parse(part + 1, &task) == 0 &&
           job_id_has_task(ranges, task);
}

job_list job_index_find(struct job_index *index, const char *id)
{
    const struct entry *entry = map_get(&index->entries, base_of(index->arena, id));
    job_list jobs = {0};

    for (; entry; entry = entry->next) {
        if (is_meant(entry->job, id))
            *VECTOR_PUSH(index->arena, jobs) = entry->job;
    }
    return jobs;
}
