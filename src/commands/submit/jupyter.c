#include "commands/submit/jupyter.h"

#include "base/file.h"
#include "base/json.h"
#include "base/secret.h"
#include "base/text.h"
#include "commands/submit/batch_watch.h"

#define RUNTIME_FOLDER "%s/jupyter"

static const struct column columns[] = {
    {"node", COLUMN_TEXT, 0, "where JupyterLab runs"},
    {"port", COLUMN_COUNT, 0, "its port there"},
    {"ssh", COLUMN_TEXT, 0, "opens a tunnel to it, from your own computer"},
    {"url", COLUMN_TEXT, 0, "its address through that tunnel, with its token"},
};

int jupyter_set_up(struct arena *arena, const char *batch_folder, struct task_setting *setting,
                   struct error *err)
{
    const char *token;

    if (secret_make(arena, &token, err) < 0)
        return -1;
    *VECTOR_PUSH(arena, setting->variables) = arena_printf(arena, "JUPYTER_TOKEN=%s", token);
    *VECTOR_PUSH(arena, setting->variables) =
        arena_printf(arena, "JUPYTER_RUNTIME_DIR=" RUNTIME_FOLDER, batch_folder);
    return 0;
}

/* A server writes jpserver-PID.json as it begins to listen, and removes it as it ends. */
static json_t *server_record(struct arena *arena, const struct batch *batch)
{
    const char *folder = arena_printf(arena, RUNTIME_FOLDER, batch->folder);
    text_list names = {0};
    struct error ignored;
    json_t *record;

    folder_list(arena, folder, &names, &ignored);
    VECTOR_EACH (name, names) {
        if (text_starts(*name, "jpserver-") && text_ends(*name, ".json") &&
            json_read_file(arena, arena_printf(arena, "%s/%s", folder, *name), &record, &ignored) ==
                0 &&
            json_text_at(record, "hostname") && json_text_at(record, "token") &&
            json_integer_at(record, "port") > 0)
            return record;
    }
    return NULL;
}

bool jupyter_report(const struct batch *batch, struct document *doc)
{
    struct arena *arena = doc->arena;
    const json_t *record = server_record(arena, batch);
    const char *node = json_text_at(record, "hostname"), *base = json_text_at(record, "base_url");
    const char *login = status_host(arena), *ssh, *url;
    long long port = json_integer_at(record, "port");
    struct table *table;

    if (!record)
        return false;
    ssh = shell_line(arena,
                     WORDS("ssh", "-N", "-L", arena_printf(arena, "%lld:%s:%lld", port, node, port),
                           arena_printf(arena, "%s@%s", batch->user, login ? login : node)));
    url = arena_printf(arena, "http://localhost:%lld%slab?token=%s", port, base ? base : "/",
                       json_text_at(record, "token"));
    document_text(doc, "JupyterLab runs on %s. On your own computer, leave this running:", node);
    document_code(doc, ssh);
    document_text(doc, "and open:");
    document_code(doc, url);
    document_text(doc, "It holds its node's resources until 'muster cancel %s'.",
                  shell_quote(arena, batch->name));
    table = DOCUMENT_TABLE(doc, "jupyter", columns);
    table->detail = true;
    table_put_text(table, node);
    table_put_integer(table, port);
    table_put_text(table, ssh);
    table_put_text(table, url);
    return true;
}

static bool is_up(const struct batch *batch)
{
    struct arena *arena = arena_create();
    bool up = server_record(arena, batch) != NULL;

    arena_destroy(arena);
    return up;
}

int jupyter_await(struct request *request, struct batch *batch, struct document *doc,
                  struct error *err)
{
    const char *id = batch->parts.items[batch->parts.count - 1]->job_id;
    struct watch watch;

    fprintf(stderr,
            "Waiting for JupyterLab to start, as job %s. Ctrl-C leaves it queued, and 'muster "
            "batch show' has its address later.\n",
            id);
    for (watch_start(&watch, request, batch); !is_up(batch); watch_pause()) {
        if (watch_refresh(&watch, err) < 0)
            return error_prefix(err, "job %s is queued, but cannot be followed", id);
        if (status_is_settled(&watch.status))
            return error_set(err,
                             "JupyterLab did not start: job %s is %s; 'muster job %s' says why", id,
                             watch.status.tasks[0].state, id);
    }
    jupyter_report(batch, doc);
    return 0;
}
