#include "demo/demo.h"

#include "base/asset.h"
#include "base/file.h"
#include "base/text.h"
#include "demo/cluster.h"
#include "import/files.h"
#include "schedulers/slurm/slurm.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <time.h>

#define KEPT_FOR_S (2 * DAY_S)

static int write_text(const struct demo_cluster *cluster, const char *folder, const char *name,
                      void (*print)(const struct demo_cluster *, struct buffer *),
                      struct error *err)
{
    struct buffer text = {0};
    int rc;

    print(cluster, &text);
    rc = file_write(cluster->arena, arena_printf(cluster->arena, "%s/%s", folder, name), text.data,
                    text.length, 0600, err);
    buffer_free(&text);
    return rc;
}

/* What does not change with the date, such as the QoS, is embedded as it is. */
static int write_capture(const struct demo_cluster *cluster, const char *folder, struct error *err)
{
    if (folder_make(cluster->arena, folder, 0700, err) < 0)
        return -1;
    for (const struct asset *asset = assets; asset->path; asset++) {
        const char *name = text_after(asset->path, "demo/capture/");

        if (name && file_write(cluster->arena, arena_printf(cluster->arena, "%s/%s", folder, name),
                               asset->data, (size_t)(asset->end - asset->data), 0600, err) < 0)
            return -1;
    }
    if (write_text(cluster, folder, "squeue.out", demo_print_queue, err) < 0 ||
        write_text(cluster, folder, "priorities.out", demo_print_priorities, err) < 0 ||
        write_text(cluster, folder, "shares.out", demo_print_shares, err) < 0 ||
        write_text(cluster, folder, "sinfo.out", demo_print_nodes, err) < 0)
        return -1;
    return write_text(cluster, folder, "reservations.out", demo_print_reservations, err);
}

/* The store gets the shapes of the nodes from the capture, which must be there. */
static int write_store(const struct demo_cluster *cluster, const char *folder, struct error *err)
{
    struct arena *arena = cluster->arena;
    struct snapshot snapshot;
    struct runner runner;
    const char *scratch;

    runner_init(&runner, arena, ARENA_NEW(arena, struct config), cluster->now);
    runner.replay_dir = arena_printf(arena, "%s/capture", folder);
    if (scheduler_snapshot(&slurm_scheduler, &runner, SNAPSHOT_ALL, &snapshot, err) < 0 ||
        folder_temporary(arena, NULL, &scratch, err) < 0 ||
        write_text(cluster, scratch, "sacct.psv", demo_print_history, err) < 0)
        return -1;
    return store_ingest_file(arena_printf(arena, "%s/store", folder),
                             arena_printf(arena, "%s/sacct.psv", scratch), &snapshot, cluster->now,
                             err);
}

static int write_demo(const char *folder, int64_t now, struct error *err)
{
    struct demo_cluster cluster = {.arena = arena_create(), .now = now};
    int rc;

    demo_submit_jobs(&cluster);
    demo_schedule_jobs(&cluster);
    rc = write_capture(&cluster, arena_printf(cluster.arena, "%s/capture", folder), err);
    if (rc == 0)
        rc = write_store(&cluster, folder, err);
    if (rc == 0)
        rc = demo_write_recordings(&cluster, arena_printf(cluster.arena, "%s/recordings", folder),
                                   err);
    arena_destroy(cluster.arena);
    return rc < 0 ? error_prefix(err, "cannot make the demo") : 0;
}

static void remove_old_demos(struct arena *arena, const char *cache)
{
    struct error ignored;
    text_list names;

    folder_list(arena, cache, &names, &ignored);
    VECTOR_EACH (name, names) {
        const char *path = arena_printf(arena, "%s/%s", cache, *name);
        struct stat status;

        if (lstat(path, &status) == 0 && status.st_mtime < time(NULL) - KEPT_FOR_S)
            folder_remove(path);
    }
}

/* Another build may simulate or read differently, so the program itself is part of the name. */
static const char *cached_name(struct arena *arena, int64_t now)
{
    struct stat program = {0};

    stat("/proc/self/exe", &program);
    return arena_printf(arena, "%" PRId64 "-%jx-%jx", now, (uintmax_t)program.st_mtime,
                        (uintmax_t)program.st_size);
}

/* Without a cache that can be written, the demo lasts as long as the arena. */
static int find_or_make(struct arena *arena, int64_t now, const char **folder, struct error *err)
{
    const char *home = folder_xdg(arena, "XDG_CACHE_HOME", ".cache");
    const char *cache = home ? arena_printf(arena, "%s/demo", home) : NULL;
    const char *cached =
        cache ? arena_printf(arena, "%s/%s", cache, cached_name(arena, now)) : NULL;

    *folder = cached;
    if (cached && file_exists(cached))
        return 0;
    if (!cache || folder_make(arena, cache, 0700, err) < 0 ||
        folder_temporary(arena, cache, folder, err) < 0)
        return folder_temporary(arena, NULL, folder, err) < 0 ? -1 : write_demo(*folder, now, err);
    if (write_demo(*folder, now, err) < 0)
        return -1;
    remove_old_demos(arena, cache);
    if (rename(*folder, cached) == 0) /* it fails if another process was quicker */
        *folder = cached;
    return 0;
}

int demo_open(struct arena *arena, int64_t now, struct demo *demo, struct error *err)
{
    const char *folder;

    *demo = (struct demo){.caller = demo_people[0].name, .now = now / DAY_S * DAY_S};
    if (find_or_make(arena, demo->now, &folder, err) < 0)
        return -1;
    demo->capture = arena_printf(arena, "%s/capture", folder);
    demo->store = arena_printf(arena, "%s/store", folder);
    demo->recordings = arena_printf(arena, "%s/recordings", folder);
    return 0;
}
