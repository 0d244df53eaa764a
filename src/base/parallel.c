#include "base/parallel.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/param.h>

struct queue {
    parallel_work *work;
    void *context;
    size_t count;
    atomic_size_t next;
};

struct worker {
    struct queue *queue;
    struct arena *arena;
    pthread_t thread;
    bool is_started;
};

static void *work_through(void *context)
{
    const struct worker *worker = context;
    struct queue *queue = worker->queue;

    for (size_t index; (index = queue->next++) < queue->count;)
        queue->work(queue->context, worker->arena, index);
    return NULL;
}

void parallel_each(struct arena *owner, size_t threads, size_t count, parallel_work *work,
                   void *context)
{
    struct queue queue = {work, context, count};
    size_t helper_count = MAX(MIN(threads, count), 1) - 1;
    struct worker *helpers = ARENA_ARRAY(owner, struct worker, helper_count);

    for (struct worker *helper = helpers; helper < helpers + helper_count; helper++) {
        *helper = (struct worker){&queue, arena_create_within(owner)};
        helper->is_started = pthread_create(&helper->thread, NULL, work_through, helper) == 0;
    }
    work_through(&(struct worker){&queue, owner});
    for (struct worker *helper = helpers; helper < helpers + helper_count; helper++) {
        if (helper->is_started)
            pthread_join(helper->thread, NULL);
    }
}
