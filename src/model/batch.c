#include "model/batch.h"

#include "base/buffer.h"
#include "base/text.h"

#include <string.h>

enum { LONGEST_DESCRIPTION = 60 };

const char *batch_task_path(struct arena *arena, const struct batch *batch, int64_t task,
                            const char *ending)
{
    return arena_printf(arena, "%s/%lld.%s", batch->folder, (long long)task, ending);
}

const char *batch_part_path(struct arena *arena, const struct batch *batch,
                            const struct batch_part *part)
{
    return batch_task_path(arena, batch, part->tasks.items[0], "job");
}

const char *grid_value(const struct grid *grid, size_t axis, int64_t task, int64_t tasks)
{
    const text_list *values = &grid->axes.items[axis].values;

    for (size_t i = 0; i <= axis; i++)
        tasks /= (int64_t)grid->axes.items[i].values.count;
    return tasks ? values->items[(size_t)(task / tasks) % values->count] : NULL;
}

const char *batch_cluster(const struct batch *batch)
{
    const char *cluster = NULL;

    VECTOR_EACH (part, batch->parts)
        cluster = (*part)->cluster ? (*part)->cluster : cluster;
    return cluster;
}

const char *task_list_format(struct arena *arena, const task_list *tasks, int64_t offset)
{
    struct buffer text = {0};

    for (size_t first = 0, last; first < tasks->count; first = last + 1) {
        last = first;
        while (last + 1 < tasks->count && tasks->items[last + 1] == tasks->items[last] + 1)
            last++;
        buffer_separate(&text, ",");
        buffer_printf(&text, "%lld", (long long)(tasks->items[first] - offset));
        if (last > first)
            buffer_printf(&text, "-%lld", (long long)(tasks->items[last] - offset));
    }
    return buffer_finish(&text, arena);
}

const char *task_list_describe(struct arena *arena, const task_list *tasks)
{
    const char *ranges = task_list_format(arena, tasks, 0);
    const char *cut =
        strlen(ranges) > LONGEST_DESCRIPTION ? strchr(ranges + LONGEST_DESCRIPTION, ',') : NULL;

    if (cut)
        return arena_printf(arena, "tasks %.*s,... (%zu in all)", (int)(cut - ranges), ranges,
                            tasks->count);
    return arena_printf(arena, "task%s %s", text_plural((long long)tasks->count), ranges);
}

static int compare_numbers(const void *a, const void *b)
{
    return integer_compare(*(const int64_t *)a, *(const int64_t *)b);
}

static void sort_without_repeats(task_list *tasks)
{
    size_t kept = 0;

    VECTOR_SORT(*tasks, compare_numbers);
    for (size_t i = 0; i < tasks->count; i++) {
        if (!kept || tasks->items[i] != tasks->items[kept - 1])
            tasks->items[kept++] = tasks->items[i];
    }
    tasks->count = kept;
}

int task_list_parse(struct arena *arena, const char *text, int64_t limit, task_list *tasks)
{
    task_list found = {0};

    do {
        int64_t first, last;

        if (digits_scan(&text, &first) < 0)
            return -1;
        last = first;
        if (*text == '-') {
            text++;
            if (digits_scan(&text, &last) < 0)
                return -1;
        }
        if (last < first || last >= limit || (*text && *text != ','))
            return -1;
        while (first <= last)
            *VECTOR_PUSH(arena, found) = first++;
    } while (*text++);
    sort_without_repeats(&found);
    *tasks = found;
    return 0;
}

struct run task_as_run(const struct task_status *task)
{
    struct run run;

    run_init(&run);
    run.id = task->id;
    run.state = task->state;
    run.exit_code = task->exit_code;
    run.start_time = task->start_time;
    run.end_time = task->end_time;
    run.elapsed_s =
        known(task->start_time) ? known_sum(task->end_time, -task->start_time) : UNKNOWN;
    run.time_limit_s = task->part->time_limit_s;
    run.nodes = 1;
    run.mem_bytes = task->part->mem_bytes;
    run.mem_used_bytes = task->mem_used_bytes > 0 ? task->mem_used_bytes : UNKNOWN;
    return run;
}
