#include "request/output_guard.h"

#include "base/inputs_seen.h"
#include "base/text.h"
#include "store/store.h"

#include <sys/stat.h>
#include <unistd.h>

static void add_configured(json_t *value)
{
    const char *key;
    json_t *member;

    if (json_is_string(value))
        inputs_add_file(json_string_value(value));
    json_object_foreach (value, key, member)
        add_configured(member);
}

static void add_named(const struct arg *arg)
{
    if (text_equal(arg->text, "-"))
        inputs_add_open(STDIN_FILENO);
    else if (text_in_list("from,ledger", arg->param->name)) /* folders that are read as a whole */
        inputs_add(arg->text);
    else
        inputs_add_file(arg->text);
}

static void add_store(const struct request *request)
{
    struct error ignored;
    struct store store = {0};

    if (store_locate(request->arena, args_text(&request->args, "store"), request->config,
                     &store.path, &ignored) < 0)
        return;
    inputs_add(store_manifest_path(request->arena, &store));
    inputs_add(store_file_path(request->arena, &store, ""));
    inputs_add(arena_printf(request->arena, "%s/lock", store.path));
    inputs_add(arena_printf(request->arena, "%s/rejects", store.path));
    inputs_add(arena_printf(request->arena, "%s/" STORE_OUTREACH, store.path));
}

int request_guard_output(const struct request *request, struct error *err)
{
    const char *path = args_text(&request->args, "output");
    struct stat status;

    VECTOR_EACH (arg, request->args.given) {
        if (arg->param->type == PARAM_PATH && !text_equal(arg->param->name, "output"))
            add_named(arg);
    }
    add_configured(request->config->root);
    add_store(request);
    if (path && !text_equal(path, "-"))
        return inputs_check_output(path, err);
    /* As after `>> FILE`. After `> FILE` the shell has emptied it, and nothing is left to save. */
    if (fstat(STDOUT_FILENO, &status) == 0 && status.st_size > 0 &&
        inputs_check_output("/dev/stdout", err) < 0)
        return error_usage(err, "standard output goes into a file that is being read");
    return 0;
}
