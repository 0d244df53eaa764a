/* The targets of HTTP requests: none may set a parameter that names a file, a server or SQL. */
#include "fuzz.h"

#include "cli/registry.h"
#include "web/api.h"
#include "web/url_parts.h"

void fuzz_one(struct arena *arena, char *text, size_t length)
{
    struct url_parts url;
    struct error err;

    (void)length;
    if (url_parts_parse(arena, text, &url, &err) < 0)
        return;
    for (const struct command *const *command = commands; *command; command++) {
        struct request request;

        if (!(*command)->is_view)
            continue;
        request_init(&request, arena, *command);
        api_read_options(&url, &request.args, &err);
        VECTOR_EACH (arg, request.args.given) {
            if (param_is_local(arg->param))
                BUG("--%s was set over HTTP", arg->param->name);
        }
    }
}
