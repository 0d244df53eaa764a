#include "recorder/cgroup.h"

#include "base/text.h"
#include "recorder/system.h"

#include <dirent.h>
#include <math.h>
#include <stdlib.h>

enum { DEEPEST_JOB = 5 };

static bool is_version_2(void)
{
    char text[8];

    return system_read(text, sizeof(text), "%s/fs/cgroup/cgroup.controllers", system_sysfs());
}

/* io.stat has a line for each device. */
static double sum_of(const char *text, const char *key)
{
    double sum = 0;

    while ((text = strstr(text, key))) {
        text += strlen(key);
        sum += strtod(text, NULL);
    }
    return sum;
}

struct counters cgroup_read(const char *path)
{
    struct counters now = {NAN, NAN, NAN, NAN};
    const char *sysfs = system_sysfs();
    char text[8192];

    if (!is_version_2()) {
        system_read(text, sizeof(text), "%s/fs/cgroup/cpuacct%s/cpuacct.usage", sysfs, path);
        now.cpu_time_s = system_field(text, "") / 1e9;
        system_read(text, sizeof(text), "%s/fs/cgroup/memory%s/memory.stat", sysfs, path);
        now.mem_bytes =
            system_field(text, "total_rss ") + fmax(system_field(text, "total_shmem "), 0);
        return now;
    }
    system_read(text, sizeof(text), "%s/fs/cgroup%s/cpu.stat", sysfs, path);
    now.cpu_time_s = system_field(text, "usage_usec ") / 1e6;
    system_read(text, sizeof(text), "%s/fs/cgroup%s/memory.stat", sysfs, path);
    now.mem_bytes = system_field(text, "anon ") + system_field(text, "shmem ");
    if (system_read(text, sizeof(text), "%s/fs/cgroup%s/io.stat", sysfs, path)) {
        now.read_bytes = sum_of(text, "rbytes=");
        now.written_bytes = sum_of(text, "wbytes=");
    }
    return now;
}

static const struct node_scheduler *scheduler_of(const char *path)
{
    for (const struct node_scheduler *const *each = node_schedulers; *each; each++) {
        if ((*each)->is_job_cgroup && (*each)->is_job_cgroup(path))
            return *each;
    }
    return NULL;
}

const char *cgroup_of_own_job(struct arena *arena)
{
    const char *marker = is_version_2() ? "0::/" : ":memory:/", *start;
    char text[8192];

    system_read(text, sizeof(text), "/proc/self/cgroup");
    if (!(start = strstr(text, marker)))
        return NULL;
    start += strlen(marker) - 1;
    for (const char *end = start; *end == '/';) {
        end += 1 + strcspn(end + 1, "/\n");
        const char *path = arena_strndup(arena, start, (size_t)(end - start));

        if (scheduler_of(path)) {
            struct counters now = cgroup_read(path);

            return isnan(now.cpu_time_s) || isnan(now.mem_bytes) ? NULL : path;
        }
    }
    return NULL;
}

static void walk(struct arena *arena, const char *root, const char *parent, int depth,
                 job_cgroup_list *jobs)
{
    DIR *folder = opendir(arena_printf(arena, "%s%s", root, parent));

    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        /* In user.slice, people name their own cgroups. */
        if (entry->d_type != DT_DIR || entry->d_name[0] == '.' ||
            text_equal(entry->d_name, "user.slice"))
            continue;
        const char *path = arena_printf(arena, "%s/%s", parent, entry->d_name);
        const struct node_scheduler *scheduler = scheduler_of(path);

        if (scheduler)
            *VECTOR_PUSH(arena, *jobs) = (struct job_cgroup){path, scheduler, entry->d_ino};
        else if (depth < DEEPEST_JOB)
            walk(arena, root, path, depth + 1, jobs);
    }
    if (folder)
        closedir(folder);
}

job_cgroup_list cgroup_list_jobs(struct arena *arena)
{
    job_cgroup_list jobs = {0};

    walk(arena,
         arena_printf(arena, "%s/fs/cgroup%s", system_sysfs(), is_version_2() ? "" : "/memory"), "",
         1, &jobs);
    return jobs;
}
