#include "replay/queue.h"

#include <string.h>

struct queue *queue_create(struct arena *arena, const struct setup *setup, queue_favour *favour,
                           const void *context)
{
    struct queue *queue = ARENA_NEW(arena, struct queue);

    *queue = (struct queue){.arena = arena, .setup = setup, .favour = favour, .context = context};
    queue->firsts = ARENA_ARRAY(arena, int32_t, setup->order_count);
    queue->lasts = ARENA_ARRAY(arena, int32_t, setup->order_count);
    (void)VECTOR_PUSH(arena, queue->tickets);
    return queue;
}

const struct ticket *queue_first(const struct queue *queue, const struct line *line)
{
    return &queue->tickets.items[queue->firsts[line->order]];
}

static void rank_line(const struct queue *queue, struct line *line)
{
    const struct ticket *first = queue_first(queue, line);

    line->rank = first->since - queue->favour(queue->context, line->order);
    line->job = first->job;
    line->mark = 0;
}

static bool is_before(const struct line *a, const struct line *b)
{
    return a->rank != b->rank ? a->rank < b->rank : a->job < b->job;
}

/* The first place from FROM up to UNTIL whose line does not come before LINE. */
static size_t place_for(const struct line *lines, size_t from, size_t until,
                        const struct line *line)
{
    while (from < until) {
        size_t middle = from + (until - from) / 2;

        if (is_before(&lines[middle], line))
            from = middle + 1;
        else
            until = middle;
    }
    return from;
}

/* Moves the line at PLACE to where it belongs among those before it. */
static void move_forward(struct line *lines, size_t place)
{
    struct line moved = lines[place];
    size_t to;

    if (!place || is_before(&lines[place - 1], &moved))
        return;
    to = place_for(lines, 0, place, &moved);
    memmove(&lines[to + 1], &lines[to], (place - to) * sizeof(moved));
    lines[to] = moved;
}

void queue_add(struct queue *queue, struct ticket ticket)
{
    int32_t order = queue->setup->workload->jobs.items[ticket.job].order, number;
    int32_t need = queue->setup->orders[order].need;
    struct line *line;

    if (!queue->free_ticket) {
        queue->free_ticket = (int32_t)queue->tickets.count;
        (void)VECTOR_PUSH(queue->arena, queue->tickets);
    }
    number = queue->free_ticket;
    queue->free_ticket = queue->tickets.items[number].next;
    ticket.next = 0;
    queue->tickets.items[number] = ticket;
    if (queue->firsts[order]) {
        queue->tickets.items[queue->lasts[order]].next = number;
        queue->lasts[order] = number;
        return;
    }
    queue->firsts[order] = queue->lasts[order] = number;
    line = VECTOR_PUSH(queue->arena, queue->lines);
    *line =
        (struct line){.order = order, .need = need, .pool = queue->setup->needs.items[need].pool};
    rank_line(queue, line);
    move_forward(queue->lines.items, queue->lines.count - 1);
}

struct ticket queue_take(struct queue *queue, size_t place)
{
    struct line *lines = queue->lines.items, line = lines[place];
    int32_t number = queue->firsts[line.order];
    struct ticket taken = queue->tickets.items[number];
    size_t after = queue->lines.count;

    queue->firsts[line.order] = taken.next;
    queue->tickets.items[number].next = queue->free_ticket;
    queue->free_ticket = number;
    if (taken.next) {
        rank_line(queue, &line);
        after = place_for(lines, place + 1, after, &line);
    }
    memmove(&lines[place], &lines[place + 1], (after - place - 1) * sizeof(line));
    lines[after - 1] = line;
    queue->lines.count -= !taken.next;
    return taken;
}

void queue_rank(struct queue *queue)
{
    for (size_t place = 0; place < queue->lines.count; place++) {
        rank_line(queue, &queue->lines.items[place]);
        move_forward(queue->lines.items, place);
    }
}
