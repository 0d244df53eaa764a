/* Only files whose extent could hold one of the new runs are read. A stored run that gains
 * something leaves its file and is written with the new ones, which take in the small files of
 * their month; so a day's ingest costs the same in a store of any size. */
#include "store/store_merge.h"

#include "base/clock.h"
#include "base/text.h"
#include "engine/record.h"
#include "store/repair.h"
#include "store/run_match.h"
#include "store/schema.h"
#include "store/zone_match.h"

#include <glib.h>
#include <string.h>
#include <sys/param.h>

/* A file is taken in if it is this small, or no more than this many times the new runs. */
enum { SMALL_FILE_RUNS = 20000, GROWTH = 2 };

struct merge {
    struct store_writer *writer;
    struct run_set *incoming;
    struct merge_counts *counts;
    struct zone_shifts shifts;
};

struct loaded {
    struct arena *arena;
    run_list runs;
};

static int keep_run(void *context, const void *record, struct error *err)
{
    struct loaded *loaded = context;
    struct run *run = record_copy(loaded->arena, &run_type, record);

    *VECTOR_PUSH(loaded->arena, loaded->runs) = run;
    return run->id && run->source_id && run->tasks > 0 ? 0 : error_set(err, "a run has no id");
}

static int load(struct store_writer *writer, const struct store_file *file, struct loaded *loaded,
                struct error *err)
{
    return store_read_file(writer->database, &writer->store, STORE_RUNS, file, NULL, keep_run,
                           loaded, err);
}

static void widen(int64_t *low, int64_t *high, int64_t value)
{
    if (known(value)) {
        *low = MIN(known_or(*low, value), value);
        *high = MAX(*high, value);
    }
}

static bool is_unfinished(const struct run *run)
{
    return !run_has_ended(run) && (run->state || known(run->start_time));
}

static const char *filled_columns(struct arena *arena, struct run *const *runs, size_t count)
{
    char *filled = arena_adopt(arena, g_strnfill(run_type.field_count, '0'));

    for (size_t row = 0; row < count; row++) {
        for (size_t i = 0; i < run_type.field_count; i++) {
            if (filled[i] == '0' && record_knows(&run_type.fields[i], runs[row]))
                filled[i] = '1';
        }
    }
    return filled;
}

int store_queue_runs(struct store_writer *writer, const char *month, struct run *const *runs,
                     size_t count, struct error *err)
{
    struct store_file file = {.rows = (int64_t)count,
                              .month = month,
                              .cluster = arena_strdup(writer->arena, runs[0]->cluster),
                              .filled = filled_columns(writer->arena, runs, count),
                              .first_time = UNKNOWN,
                              .last_time = UNKNOWN,
                              .first_number = UNKNOWN,
                              .last_number = UNKNOWN};

    for (size_t i = 0; i < count; i++) {
        const struct run *run = runs[i];
        const char *id = run->id;
        int64_t number;

        if (!text_equal(file.cluster, run->cluster))
            file.cluster = NULL;
        file.unfinished += is_unfinished(run);
        widen(&file.first_time, &file.last_time, run_first_time(run));
        widen(&file.first_time, &file.last_time, run->start_time);
        widen(&file.first_time, &file.last_time, run_last_time(run));
        widen(&file.first_number, &file.last_number, run->job_number);
        if (digits_scan(&id, &number) == 0)
            widen(&file.first_number, &file.last_number, number);
    }
    return store_queue_file(writer, STORE_RUNS, month, file, runs, err);
}

static bool has_number(const struct store_file *file, int64_t number)
{
    return number >= file->first_number && number <= file->last_number;
}

static bool may_hold(const struct store_file *file, const struct run *run)
{
    const char *id = run->id;
    int64_t number;

    /* A day covers the difference between any two zones. */
    if (known(file->first_time) && known(run_first_time(run)) &&
        (run_first_time(run) > file->last_time + DAY_S ||
         run_last_time(run) < file->first_time - DAY_S))
        return false;
    return digits_scan(&id, &number) < 0 || has_number(file, number) ||
           (known(run->job_number) && has_number(file, run->job_number));
}

static bool may_hold_any(const struct store_file *file, const run_list *runs)
{
    if (file->damage)
        return false;
    VECTOR_EACH (run, *runs) {
        if ((*run)->tasks && may_hold(file, *run))
            return true;
    }
    return false;
}

/* Returns whether STORED leaves its file. */
static bool meet(struct merge *merge, struct run *stored)
{
    struct run_set *incoming = merge->incoming;
    struct run moved, combined, *run = zone_find(&merge->shifts, stored, &moved);

    if (!run)
        return false;
    merge->counts->added--;
    combined = runs_combine(&moved, run);
    if (record_equal(&run_type, &combined, stored)) {
        run->tasks = 0;
        return false;
    }
    merge->counts->updated++;
    *run = *(struct run *)record_copy(incoming->arena, &run_type, &combined);
    run->is_stored = true;
    stored->tasks = 0;
    return true;
}

/* Returns whether the stored runs changed. */
static bool meet_all(struct merge *merge, struct loaded *stored)
{
    const run_list *incoming = &merge->incoming->runs;
    run_list ranges = {0};
    bool changed = false;

    zone_survey(&merge->shifts, &stored->runs);
    VECTOR_EACH (run, stored->runs) {
        if (meet(merge, *run))
            changed = true;
        else if (run_is_range(*run) && !run_has_ended(*run))
            *VECTOR_PUSH(stored->arena, ranges) = *run;
    }
    ranges_trim(&merge->incoming->waiting_ranges, &stored->runs, incoming);
    return ranges_trim(&ranges, &stored->runs, incoming) || changed;
}

/* Returns 1 if the file was replaced; its successor is then the last. */
static int revise_file(struct merge *merge, size_t index, struct error *err)
{
    struct store_writer *writer = merge->writer;
    struct store_file file = writer->store.tables[STORE_RUNS].items[index];
    struct loaded stored = {arena_create()};
    int rc = load(writer, &file, &stored, err);

    if (rc == 0 && meet_all(merge, &stored)) {
        run_list rest = run_list_ordered(stored.arena, &stored.runs);

        store_remove_file(writer, STORE_RUNS, &writer->store.tables[STORE_RUNS].items[index]);
        if (rest.count)
            rc = store_queue_runs(writer, file.month, rest.items, rest.count, err);
        rc = rc < 0 || store_write_queued(writer, err) < 0 ? -1 : 1;
    }
    arena_destroy(stored.arena);
    return rc;
}

static int revise_files(struct merge *merge, struct error *err)
{
    const struct store *store = &merge->writer->store;

    for (size_t index = 0, left = store->tables[STORE_RUNS].count; left > 0; left--) {
        int replaced = 0;

        if (may_hold_any(&store->tables[STORE_RUNS].items[index], &merge->incoming->runs))
            replaced = revise_file(merge, index, err);
        if (replaced < 0)
            return -1;
        index += !replaced;
    }
    return 0;
}

static struct store_file *smallest_file(const struct store *store, const char *month)
{
    struct store_file *smallest = NULL;

    VECTOR_EACH (file, store->tables[STORE_RUNS]) {
        if (text_equal(file->month, month) && !file->damage &&
            (!smallest || file->rows < smallest->rows))
            smallest = file;
    }
    return smallest;
}

static int take_in_small_files(struct store_writer *writer, const char *month,
                               struct loaded *loaded, struct error *err)
{
    struct store_file *file;

    while ((file = smallest_file(&writer->store, month)) &&
           file->rows <= MAX(SMALL_FILE_RUNS, GROWTH * (int64_t)loaded->runs.count) &&
           file->rows + (int64_t)loaded->runs.count <= STORE_FILE_RUNS) {
        if (load(writer, file, loaded, err) < 0)
            return -1;
        store_remove_file(writer, STORE_RUNS, file);
    }
    return 0;
}

/* LOADED has the month's new runs. */
static int queue_month(struct store_writer *writer, const char *month, struct loaded *loaded,
                       struct error *err)
{
    run_list all;

    if (take_in_small_files(writer, month, loaded, err) < 0)
        return -1;
    all = run_list_ordered(loaded->arena, &loaded->runs);
    for (size_t first = 0; first < all.count; first += STORE_FILE_RUNS) {
        if (store_queue_runs(writer, month, all.items + first,
                             MIN(all.count - first, STORE_FILE_RUNS), err) < 0)
            return -1;
    }
    return 0;
}

/* The month's name, and the time at which the next begins. */
static const char *month_of(struct arena *arena, int64_t time, int64_t *next)
{
    char text[TIME_TEXT_BYTES];
    const char *at = text;
    int64_t year = 0, month = 0;

    *next = UNKNOWN + 1;
    if (!known(time))
        return "undated";
    time_format_utc(time, text);
    digits_scan(&at, &year);
    at++;
    digits_scan(&at, &month);
    *next = MAX(time_from_date(year + month / 12, month % 12 + 1, 1), time + 1);
    return arena_strndup(arena, text, strlen("YYYY-MM"));
}

/* ARENA holds the files that were taken in, until they are written. */
static int write_months(struct store_writer *writer, const run_list *runs, struct arena *arena,
                        struct error *err)
{
    size_t taken_in = 0;

    for (size_t first = 0, end = 0; first < runs->count; first = end) {
        struct loaded loaded = {arena};
        int64_t next;
        const char *month = month_of(writer->arena, run_first_time(runs->items[first]), &next);

        for (; end < runs->count && run_first_time(runs->items[end]) < next; end++)
            *VECTOR_PUSH(arena, loaded.runs) = runs->items[end];
        if (queue_month(writer, month, &loaded, err) < 0)
            return -1;
        taken_in += loaded.runs.count - (end - first);
        if (taken_in < STORE_FILE_RUNS)
            continue;
        if (store_write_queued(writer, err) < 0)
            return -1;
        arena_reset(arena);
        taken_in = 0;
    }
    return store_write_queued(writer, err);
}

int store_merge(struct store_writer *writer, struct run_set *incoming, struct merge_counts *counts,
                struct error *err)
{
    struct merge merge = {writer, incoming, counts, {incoming}};
    struct arena *arena;
    run_list runs;
    int rc;

    ranges_trim(&incoming->waiting_ranges, &incoming->runs, NULL);
    VECTOR_EACH (run, incoming->runs)
        counts->added += (*run)->tasks > 0;
    if (revise_files(&merge, err) < 0)
        return -1;
    runs = run_list_ordered(incoming->arena, &incoming->runs);
    repair_count_restored(writer, &runs);
    arena = arena_create();
    rc = write_months(writer, &runs, arena, err);
    arena_destroy(arena);
    return rc;
}
