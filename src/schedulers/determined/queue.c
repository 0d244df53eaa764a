#include "schedulers/determined/queue.h"

#include <inttypes.h>

/* Each page is cut from a fresh listing, so one large page is the safest. */
enum { PAGE_JOBS = 10000, MOST_ATTEMPTS = 3 };
enum { HTTP_BAD_REQUEST = 400, HTTP_NOT_FOUND = 404, HTTP_NOT_IMPLEMENTED = 501 };

struct listing {
    struct pool_queue *queue;
    struct determined_call call;
    struct map ids;
    int64_t offset, total;
    int pages, attempts;
    bool done;
};

static struct determined_call *plan_page(struct arena *arena, struct listing *listing, size_t index)
{
    listing->call = (struct determined_call){
        arena_printf(arena, "queue-%zu-%d", index + 1, ++listing->pages),
        arena_printf(arena, "/api/v1/job-queues%s?resourcePool=%s&offset=%" PRId64 "&limit=%d",
                     listing->queue->hides_jobs ? "" : "-v2",
                     url_escape(arena, listing->queue->pool), listing->offset, PAGE_JOBS),
        .optional = true,
    };
    return &listing->call;
}

/* When jobs come or go between two pages, others slip from one page to the next. */
static bool start_again(struct listing *listing)
{
    if (++listing->attempts >= MOST_ATTEMPTS) {
        listing->queue->unsteady = true;
        return false;
    }
    listing->queue->jobs.count = 0;
    listing->ids = (struct map){0};
    listing->offset = 0;
    return true;
}

static void add_jobs(struct arena *arena, struct listing *listing, const json_t *entries)
{
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *job = json_array_get(entries, i), *full = json_object_get(job, "full");
        const json_t *wrapped = json_is_object(full) ? full : json_object_get(job, "limited");

        if (json_is_object(wrapped))
            job = wrapped;
        if (!json_text_at(job, "jobId") ||
            map_add(arena, &listing->ids, json_text_at(job, "jobId")))
            *VECTOR_PUSH(arena, listing->queue->jobs) = job;
    }
}

static int take_failure(struct listing *listing, struct error *err)
{
    long status = listing->call.status;

    if ((status == HTTP_NOT_FOUND || status == HTTP_NOT_IMPLEMENTED) && listing->pages == 1)
        listing->queue->hides_jobs = true;
    else if (status == HTTP_BAD_REQUEST && listing->offset)
        listing->done = !start_again(listing);
    else
        return error_set(err, "%s", listing->call.failure);
    return 0;
}

static int take_page(struct arena *arena, struct listing *listing, struct error *err)
{
    const json_t *pagination = json_object_get(listing->call.json, "pagination");
    const json_t *entries = json_object_get(listing->call.json, "jobs");
    int64_t end = listing->offset + (int64_t)json_array_size(entries);
    int64_t total = known_or(json_integer_at(pagination, "total"), end);

    if (listing->call.failure)
        return take_failure(listing, err);
    if (listing->offset && total != listing->total && start_again(listing))
        return 0;
    if (!json_is_array(entries) || (end < total && end == listing->offset))
        return error_set(err, "Determined's list of the jobs in pool '%s' is incomplete",
                         listing->queue->pool);
    add_jobs(arena, listing, entries);
    listing->offset = end;
    listing->total = total;
    listing->done = end >= total;
    return 0;
}

int pool_queues_read(struct determined *client, struct pool_queue *queues, size_t count,
                     struct error *err)
{
    struct arena *arena = client->runner->arena;
    struct listing *listings = ARENA_ARRAY(arena, struct listing, count);
    struct determined_call **calls = ARENA_ARRAY(arena, struct determined_call *, count);

    for (size_t open = count; open;) {
        open = 0;
        for (size_t i = 0; i < count; i++) {
            listings[i].queue = &queues[i];
            if (!listings[i].done)
                calls[open++] = plan_page(arena, &listings[i], i);
        }
        if (determined_run(client, calls, open, err) < 0)
            return -1;
        for (size_t i = 0; i < count; i++) {
            if (!listings[i].done && take_page(arena, &listings[i], err) < 0)
                return -1;
        }
    }
    return 0;
}
