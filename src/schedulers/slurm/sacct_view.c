#include "schedulers/slurm/sacct_view.h"

#include "base/text.h"
#include "schedulers/slurm/scontrol.h"
#include "schedulers/slurm/slurm.h"

#include <string.h>

enum { MOST_USERS_TRIED = 100 };

/* Its output, or "" if it failed. */
static const char *ask(struct runner *runner, const char *label, const char *const *argv)
{
    struct call call = slurm_call(label, argv, true);
    struct error ignored;

    if (runner_run(runner, &(struct call *){&call}, 1, &ignored) < 0 || call.process.failure)
        return "";
    return text_trim(call.process.out);
}

/* The lines of TEXT, each "USER" or "USER JOB", as a set of the users other than NAME. JOBS gets
 * the first job of each. */
static struct map other_users(struct arena *arena, const char *text, const char *name,
                              text_list *jobs)
{
    text_list lines = text_split(arena, text, '\n');
    struct map users = {0};

    VECTOR_EACH (line, lines) {
        text_list words = text_split(arena, *line, ' ');

        if (users.count < MOST_USERS_TRIED && !text_equal(words.items[0], name) &&
            map_add(arena, &users, words.items[0]) && words.count > 1)
            *VECTOR_PUSH(arena, *jobs) = words.items[1];
    }
    return users;
}

/* Whether sacct has the oldest running job of each other user; or, where the queue shows none, any
 * job of another's. */
static bool shows_others(struct runner *runner, const char *name)
{
    struct arena *arena = runner->arena;
    text_list jobs = {0}, unused = {0};
    struct map recorded;

    other_users(arena,
                ask(runner, "others-jobs",
                    WORDS("squeue", "-h", "-a", "-t", "R", "-S", "S", "-o", "%u %A")),
                name, &jobs);
    recorded = other_users(arena,
                           ask(runner, "others-records",
                               WORDS("sacct", "-anXP", "-o", "User", jobs.count ? "-j" : "-S",
                                     jobs.count ? text_join(arena, &jobs, ",") : "now-7days")),
                           name, &unused);
    return recorded.count && recorded.count >= jobs.count;
}

/* The setting in slurmdbd.conf decides, not that in slurm.conf, which sacctmgr prints first. 26.05
 * repeats the second in place of the first, and gives itself away by naming slurmdbd as its own
 * storage. There only the answers tell. */
static bool hides_jobs(struct runner *runner, const char *of_database, const char *config,
                       const char *name)
{
    struct arena *arena = runner->arena;

    if (text_ends(scontrol_setting(arena, of_database ? of_database : "", "StorageType"),
                  "/slurmdbd"))
        return !shows_others(runner, name);
    return text_in_list(scontrol_setting(arena, of_database ? of_database : config, "PrivateData"),
                        "jobs");
}

const char *sacct_view(struct runner *runner, const char *config)
{
    struct arena *arena = runner->arena;
    const char *name = runner->caller ? runner->caller : process_user(arena);
    const char *of_database =
        strstr(ask(runner, "database-config", WORDS("sacctmgr", "show", "config")),
               "SlurmDBD configuration");

    if (text_equal(name, "root") ||
        text_starts(scontrol_setting(arena, of_database ? of_database : config, "SlurmUser"),
                    arena_printf(arena, "%s(", name)) ||
        !hides_jobs(runner, of_database, config, name) ||
        text_in_list("Operator,Administrator",
                     ask(runner, "admin-level",
                         WORDS("sacctmgr", "-nP", "show", "user", name, "format=AdminLevel"))))
        return NULL;
    return arena_printf(arena, "the jobs that %s may see", name);
}
