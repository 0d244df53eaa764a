#include "recorder/process_tree.h"

#include "base/text.h"
#include "recorder/system.h"

#include <dirent.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Counting shared pages walks the page tables, which takes milliseconds for each gigabyte. It gets
 * this share of a core, unless memory has grown by more than the second figure. */
#define COUNTING_SHARE 0.0004
#define RECOUNT_GROWTH 1.03

enum { STAT_PARENT = 4, STAT_USER = 14, STAT_SYSTEM, STAT_CHILD_USER, STAT_CHILD_SYSTEM, STAT_END };

struct listed_process {
    pid_t pid, parent;
    ino_t inode; /* tells a number that was used again */
    bool is_member;
};

static bool read_stat(pid_t pid, double fields[STAT_END])
{
    char text[512], *at;

    if (!system_read(text, sizeof(text), "/proc/%d/stat", pid) || !(at = strrchr(text, ')')) ||
        strlen(at) < 4)
        return false;
    at += strlen(") S");
    for (int field = STAT_PARENT; field < STAT_END; field++)
        fields[field] = (double)strtoll(at, &at, 10);
    return true;
}

pid_t process_parent(pid_t pid)
{
    double fields[STAT_END];

    return read_stat(pid, fields) ? (pid_t)fields[STAT_PARENT] : 0;
}

static int by_pid(const void *a, const void *b)
{
    return ((const struct listed_process *)a)->pid - ((const struct listed_process *)b)->pid;
}

static struct listed_process *find(const process_list *list, pid_t pid)
{
    return list->count ? bsearch(&(struct listed_process){.pid = pid}, list->items, list->count,
                                 sizeof(*list->items), by_pid)
                       : NULL;
}

/* No process enters or leaves the tree, so only those that are new since the last time are opened.
 */
static void list_processes(struct process_tree *tree)
{
    struct arena *arena = arena_create();
    DIR *proc = opendir("/proc");
    process_list list = {0};

    for (const struct dirent *entry; proc && (entry = readdir(proc));) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        const struct listed_process *old = find(&tree->listed, pid);

        if (pid > 0 && pid != tree->left_out)
            *VECTOR_PUSH(arena, list) =
                old && old->inode == entry->d_ino
                    ? (struct listed_process){pid, 0, old->inode, old->is_member}
                    : (struct listed_process){pid, process_parent(pid), entry->d_ino};
    }
    if (proc)
        closedir(proc);
    VECTOR_SORT(list, by_pid);
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        VECTOR_EACH (process, list) {
            const struct listed_process *parent =
                process->parent && !process->is_member ? find(&list, process->parent) : NULL;

            if (parent && (parent->is_member || parent->pid == tree->root))
                has_grown = process->is_member = true;
        }
    }
    arena_destroy(tree->arena);
    tree->arena = arena;
    tree->listed = list;
}

static struct counters read_process(pid_t pid, bool with_own_cpu)
{
    double fields[STAT_END], ticks = NAN;
    char io[512];

    if (read_stat(pid, fields))
        ticks = fields[STAT_CHILD_USER] + fields[STAT_CHILD_SYSTEM] +
                (with_own_cpu ? fields[STAT_USER] + fields[STAT_SYSTEM] : 0);
    system_read(io, sizeof(io), "/proc/%d/io", pid);
    return (struct counters){ticks / (double)sysconf(_SC_CLK_TCK), system_field(io, "read_bytes:"),
                             system_field(io, "write_bytes:"), NAN};
}

struct counters process_reaped(pid_t pid)
{
    return read_process(pid, false);
}

/* NAN for a process that has ended. */
static double resident_bytes(struct process_tree *tree, pid_t pid)
{
    char text[8192];

    system_read(text, sizeof(text), "/proc/%d/status", pid);
    if (tree->launcher &&
        text_starts(text_after(text_after(text, "Name:\t"), tree->launcher), "\n"))
        tree->has_had_launcher = true;
    tree->single_peak_bytes = fmax(tree->single_peak_bytes, 1024 * system_field(text, "VmHWM:"));
    tree->most_mapped_bytes = fmax(tree->most_mapped_bytes, 1024 * system_field(text, "RssFile:"));
    return 1024 * (system_field(text, "RssAnon:") + system_field(text, "RssShmem:"));
}

/* Two counts of a tree's memory, each of which may be too low. Shares miss what a child had that
 * came or went meanwhile; the other misses what only some of the processes have in common. */
struct page_count {
    double shares_bytes;
    double private_bytes, most_shared_bytes;
};

static void count_pages(struct process_tree *tree, pid_t pid, struct page_count *count)
{
    double share_kib, anonymous_kib, private_kib;
    char text[2048];

    system_read(text, sizeof(text), "/proc/%d/smaps_rollup", pid);
    share_kib = system_field(text, "Pss_Anon:") + system_field(text, "Pss_Shmem:");
    /* Before Linux 5.3 there is only the sum, with mapped files. */
    if (isnan(share_kib))
        share_kib = fmin(system_field(text, "Pss:"), resident_bytes(tree, pid) / 1024);
    anonymous_kib = fmax(system_field(text, "Anonymous:"), 0);
    private_kib = fmax(fmin(system_field(text, "Private_Dirty:"),
                            anonymous_kib - system_field(text, "Shared_Dirty:")),
                       0);
    count->shares_bytes += 1024 * fmax(share_kib, 0);
    count->private_bytes += 1024 * private_kib;
    count->most_shared_bytes = fmax(count->most_shared_bytes, 1024 * (anonymous_kib - private_kib));
}

static double count_shared_once(struct process_tree *tree, double sum_bytes)
{
    double started_s = system_elapsed_s();

    if (started_s >= tree->count_due_s || sum_bytes > tree->counted_sum_bytes * RECOUNT_GROWTH ||
        sum_bytes < tree->counted_sum_bytes / 2) {
        struct page_count count = {0};

        VECTOR_EACH (process, tree->listed) {
            if (process->is_member)
                count_pages(tree, process->pid, &count);
        }
        tree->counted_bytes =
            fmax(count.shares_bytes, count.private_bytes + count.most_shared_bytes);
        tree->counted_sum_bytes = sum_bytes;
        tree->count_due_s = started_s + (system_elapsed_s() - started_s) / COUNTING_SHARE;
    }
    return fmin(tree->counted_bytes, sum_bytes);
}

struct counters process_tree_read(struct process_tree *tree)
{
    struct counters sum = process_reaped(tree->root);
    double largest_bytes = 0, all_bytes = 0;

    list_processes(tree);
    /* Parents mostly come first, so a child that is reaped meanwhile is late, not counted twice. */
    VECTOR_EACH (process, tree->listed) {
        if (!process->is_member)
            continue;
        struct counters one = read_process(process->pid, true);
        double bytes = fmax(resident_bytes(tree, process->pid), 0);

        sum.cpu_time_s += fmax(one.cpu_time_s, 0);
        sum.read_bytes += fmax(one.read_bytes, 0);
        sum.written_bytes += fmax(one.written_bytes, 0);
        all_bytes += bytes;
        largest_bytes = fmax(largest_bytes, bytes);
    }
    /* A shell beside one large process shares nothing worth counting. */
    if (all_bytes > largest_bytes * 1.01 && !tree->skips_shared_memory)
        all_bytes = fmax(count_shared_once(tree, all_bytes), largest_bytes);
    sum.mem_bytes = all_bytes > 0 ? all_bytes : NAN;
    return sum;
}

double process_tree_single_peak_bytes(const struct process_tree *tree)
{
    return tree->most_mapped_bytes * 4 < tree->single_peak_bytes
               ? tree->single_peak_bytes - tree->most_mapped_bytes
               : NAN;
}
