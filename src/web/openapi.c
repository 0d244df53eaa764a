#include "web/openapi.h"

#include "base/asset.h"
#include "base/json.h"
#include "base/text.h"
#include "web/api.h"

#include <string.h>

static json_t *typed_default(const struct args *args, const struct param *param)
{
    if (!param->fallback)
        return NULL;
    switch (param->type) {
    case PARAM_SWITCH:
        return json_boolean(args_switch(args, param->name));
    case PARAM_INTEGER:
        return json_integer(args_integer(args, param->name));
    case PARAM_NUMBER:
        return json_real(args_number(args, param->name));
    default:
        return json_string(param->fallback);
    }
}

static json_t *describe_value(const struct args *args, const struct param *param)
{
    static const struct {
        const char *type, *format;
    } kinds[] = {
        [PARAM_SWITCH] = {"boolean"},
        [PARAM_TEXT] = {"string"},
        [PARAM_LIST] = {"string", "comma-list"},
        [PARAM_CHOICE] = {"string"},
        [PARAM_INTEGER] = {"integer"},
        [PARAM_NUMBER] = {"number"},
        [PARAM_BYTES] = {"string", "size"},
        [PARAM_DURATION] = {"string", "typed-duration"},
        [PARAM_TIME] = {"string", "typed-time"},
    };
    json_t *schema = json_pack("{s:s,s:s*,s:o*}", "type", kinds[param->type].type, "format",
                               kinds[param->type].format, "default", typed_default(args, param));

    if (param->type == PARAM_INTEGER || param->type == PARAM_NUMBER)
        json_object_set_new(schema, "minimum", json_integer(0));
    if (param->type == PARAM_CHOICE) {
        text_list choices = text_split(args->arena, param->choices, ',');

        json_object_set_new(schema, "enum", json_array());
        VECTOR_EACH (choice, choices)
            json_array_append_new(json_object_get(schema, "enum"), json_string(*choice));
    }
    return schema;
}

/* IN_PATH is the parameter that the path gives, or NULL. */
static json_t *describe_params(const struct args *args, const struct param *in_path)
{
    json_t *list = json_array();

    VECTOR_EACH (item, args->params) {
        const struct param *param = *item;

        if (access_offers_param(param))
            json_array_append_new(
                list, json_pack("{s:s,s:s,s:b,s:s*,s:o}", "name", param->name, "in",
                                param == in_path ? "path" : "query", "required",
                                param == in_path || (param->flags & PARAM_REQUIRED), "description",
                                param->help, "schema", describe_value(args, param)));
    }
    return list;
}

static void add_operation(json_t *paths, const struct request *request, const struct param *in_path)
{
    const struct command *command = request->command;
    struct arena *arena = request->arena;
    text_list words = text_split(arena, command->name, ' ');
    const char *path = arena_printf(arena, "/%s", text_join(arena, &words, "/"));
    const char *id = text_join(arena, &words, "_");

    if (in_path) {
        path = arena_printf(arena, "%s/{%s}", path, in_path->name);
        id = arena_printf(arena, "%s_by_name", id);
    }
    json_object_set_new(paths, path,
                        json_pack("{s:{s:s,s:s*,s:s*,s:o,s:{s:{s:s},s:{s:s}}}}", "get",
                                  "operationId", id, "summary", command->summary, "description",
                                  command->description, "parameters",
                                  describe_params(&request->args, in_path), "responses", "200",
                                  "$ref", "#/components/responses/Document", "default", "$ref",
                                  "#/components/responses/Error"));
}

void openapi_answer(struct viewer_call *visit)
{
    struct arena *arena = visit->call->arena;
    const char *frame = asset_text("web/openapi.json");
    struct error err;
    json_t *root;

    if (json_parse(arena, frame, strlen(frame), &root, &err) < 0)
        BUG("web/openapi.json: %s", err.text);
    json_object_set_new(json_object_get(root, "info"), "version", json_string(MUSTER_VERSION));
    for (const struct command *const *command = visit->server->commands; *command; command++) {
        struct request request;

        if (!access_offers_command(*command))
            continue;
        request_init(&request, arena, *command);
        args_declare(&request.args, api_params);
        add_operation(json_object_get(root, "paths"), &request, NULL);
        if (api_path_param(&request.args))
            add_operation(json_object_get(root, "paths"), &request, api_path_param(&request.args));
    }
    reply_json(visit->call, json_incref(root));
}
