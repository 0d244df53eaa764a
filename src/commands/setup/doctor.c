/* What was detected, what can be measured here, and what would change that. */
#include "base/clock.h"
#include "base/text.h"
#include "commands/setup/doctor_use.h"
#include "request/history_source.h"
#include "request/live_source.h"
#include "schedulers/checkup.h"
#include "store/integrity.h"
#include "store/store.h"

#include <sys/stat.h>

static const struct column columns[] = {
    {"check", COLUMN_TEXT, 0, "what was looked at"},
    {"status", COLUMN_TEXT, 0, "ok, missing, unknown, warning or failed"},
    {"detail", COLUMN_TEXT, COLUMN_PROSE, "what was found"},
    {"remedy", COLUMN_TEXT, COLUMN_DETAIL, "what would change it"},
};

static void check_clients(struct checkup *checkup, struct runner *runner)
{
    text_list found = {0}, signs = {0};

    for (const struct scheduler *const *each = schedulers; *each; each++) {
        enum presence presence = scheduler_presence(*each, runner);

        *VECTOR_PUSH(checkup->arena, signs) = (*each)->sign;
        if (presence != SCHEDULER_ABSENT)
            *VECTOR_PUSH(checkup->arena, found) =
                arena_printf(checkup->arena, "%s is %s", (*each)->title,
                             presence == SCHEDULER_CONFIGURED ? "configured" : "installed");
    }
    checkup_add(checkup, "detected", found.count ? VERDICT_OK : VERDICT_MISSING,
                found.count ? text_join(checkup->arena, &found, "; ")
                            : arena_printf(checkup->arena, "none of: %s",
                                           text_join(checkup->arena, &signs, "; ")),
                NULL);
}

static const char *describe_source(struct arena *arena, const struct snapshot *snapshot)
{
    text_list parts = {0};

    *VECTOR_PUSH(arena, parts) =
        snapshot->version ? arena_printf(arena, "%s %s", snapshot->scheduler, snapshot->version)
                          : snapshot->scheduler;
    if (snapshot->cluster)
        *VECTOR_PUSH(arena, parts) = arena_printf(arena, "cluster %s", snapshot->cluster);
    if (snapshot->caller)
        *VECTOR_PUSH(arena, parts) = arena_printf(arena, "asked as %s", snapshot->caller);
    return text_join(arena, &parts, ", ");
}

/* Leaves SNAPSHOT without parts if there is no scheduler to read. */
static int check_scheduler(struct request *request, struct checkup *checkup,
                           struct snapshot *snapshot, struct error *err)
{
    const struct scheduler *scheduler;
    struct error problem;
    struct runner runner;
    bool found = request_scheduler(request, &runner, &scheduler, &problem) == 0;

    if (!found && args_given(&request->args, "from"))
        return error_set(err, "%s", problem.text);
    if (!runner.replay_dir)
        check_clients(checkup, &runner);
    if (!found || scheduler_snapshot(scheduler, &runner, SNAPSHOT_ALL, snapshot, &problem) < 0) {
        snapshot->parts = 0;
        checkup_add(checkup, "scheduler", found ? VERDICT_FAILED : VERDICT_MISSING,
                    arena_strdup(request->arena, problem.text), NULL);
        return 0;
    }
    checkup_add(checkup, "scheduler", VERDICT_OK, describe_source(request->arena, snapshot), NULL);
    return checkup_scheduler(checkup, scheduler, &runner, snapshot, err);
}

static void check_privacy(struct request *request, struct checkup *checkup, const char *path,
                          const struct snapshot *snapshot)
{
    const char *group = config_text(request->config, "store.group", NULL);
    const char *hidden = snapshot->policy.private_data, *readers = NULL;
    struct arena *arena = request->arena;
    struct stat status = {0};

    stat(path, &status);
    if (status.st_mode & (S_IROTH | S_IXOTH))
        readers = "every user";
    else if (group)
        readers = arena_printf(arena, "the group %s", group);
    else if (status.st_mode & (S_IRGRP | S_IXGRP))
        readers = "its folder's group";

    if (!readers)
        checkup_add(checkup, "privacy", VERDICT_OK, "the store is private to its owner", NULL);
    else if (text_lists_meet(hidden, "jobs,usage,accounts,users"))
        checkup_add(
            checkup, "privacy", VERDICT_WARNING,
            arena_printf(arena, "the store is shared with %s, and shows what %s keeps private (%s)",
                         readers, snapshot->scheduler, hidden),
            "share it only with a group of staff (store.group), or remove that key and "
            "chmod 700 the folder");
    else
        checkup_add(checkup, "privacy", snapshot->parts ? VERDICT_OK : VERDICT_UNKNOWN,
                    arena_printf(arena, "the store is shared with %s; %s", readers,
                                 snapshot->parts ? "the scheduler shows those jobs too"
                                                 : "what the scheduler hides is not known"),
                    NULL);
}

static void check_store(struct request *request, struct checkup *checkup,
                        const struct snapshot *snapshot)
{
    struct arena *arena = request->arena;
    struct error problem;
    struct store store;
    const char *path;
    text_list damage;
    int64_t runs = 0;

    if (request_store_path(request, &path, &problem) < 0 ||
        store_open(arena, path, &store, &problem) < 0 ||
        store_find_damage(arena, &store, &damage, &problem) < 0) {
        checkup_add(checkup, "store", VERDICT_FAILED, arena_strdup(arena, problem.text), NULL);
        return;
    }
    VECTOR_EACH (file, store.tables[STORE_RUNS])
        runs += file->rows;
    VECTOR_EACH (message, damage)
        checkup_add(checkup, "store", VERDICT_FAILED, *message, NULL);
    if (damage.count)
        return;
    if (store.exists)
        checkup_add(checkup, "store", VERDICT_OK,
                    arena_printf(arena, "%s in %s, updated %s", count_of(arena, runs, "run"), path,
                                 time_format(arena, store.updated_at)),
                    NULL);
    else
        checkup_add(checkup, "store", VERDICT_MISSING, arena_printf(arena, "none at %s", path),
                    "run 'muster ingest'");
    if (store.exists || config_get(request->config, "store.group"))
        check_privacy(request, checkup, path, snapshot);
}

static void add_findings(struct document *doc, const struct checkup *checkup)
{
    static const char *const words[] = {
        [VERDICT_OK] = "ok",           [VERDICT_MISSING] = "missing", [VERDICT_UNKNOWN] = "unknown",
        [VERDICT_WARNING] = "warning", [VERDICT_FAILED] = "failed",
    };
    struct table *table = DOCUMENT_TABLE(doc, "checks", columns);
    bool has_remedies = false;

    VECTOR_EACH (finding, checkup->findings) {
        table_put_text(table, finding->check);
        table_put_text(table, words[finding->verdict]);
        table_put_text(table, finding->detail);
        table_put_text(table, finding->remedy);
        doc->failed |= finding->verdict == VERDICT_FAILED;
        if (finding->verdict == VERDICT_WARNING)
            document_note(doc, "Warning: %s.", finding->detail);
        if (finding->remedy && !has_remedies)
            document_section(doc, "What would change that");
        if (finding->remedy)
            document_bullet(doc, "%s: %s", finding->check, finding->remedy);
        has_remedies |= finding->remedy != NULL;
    }
}

static int build(struct request *request, struct document *doc, struct error *err)
{
    struct checkup checkup = {.arena = request->arena};
    struct snapshot snapshot = {0};

    doc->title = "Doctor";
    checkup_add(&checkup, "muster", VERDICT_OK,
                arena_printf(request->arena, MUSTER_VERSION ", configured by %s",
                             request->config->path ? request->config->path : "its defaults"),
                NULL);
    if (check_scheduler(request, &checkup, &snapshot, err) < 0)
        return -1;
    check_store(request, &checkup, &snapshot);
    doctor_check_use(request, &checkup, &snapshot);
    add_findings(doc, &checkup);
    VECTOR_EACH (note, snapshot.notes)
        document_note(doc, "%s", *note);
    return 0;
}

const struct command doctor_command = {
    .name = "doctor",
    .topic = TOPIC_SETUP,
    .summary = "what can be measured here, and what would change that",
    .description =
        "Says which scheduler was detected, what can and cannot be measured on it, and which of "
        "its settings would change that. It warns when a shared store shows what the scheduler "
        "keeps private.\n"
        "The exit status is 1 if the scheduler or the store is there but cannot be read.",
    .params =
        (const struct param[]){
            {"store", PARAM_PATH, "DIR", .help = "the folder that holds the history"},
            {0},
        },
    .groups = PARAM_GROUPS(&live_params),
    .examples = EXAMPLES({"doctor", "this machine"},
                         {"doctor --store /shared/muster", "before sharing a store"}),
    .build = build,
};
