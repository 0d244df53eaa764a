/* The targets of HTTP requests: none may set a parameter that names a file, a server or SQL. */
#include "fuzz.h"

#include "cli/registry.h"
#include "web/api.h"
#include "web/target.h"

void fuzz_one(struct arena *arena, char *text, size_t length)
{
    struct target target;
    struct error err;

    (void)length;
    if (target_parse(arena, text, &target, &err) < 0)
        return;
    for (const struct command *const *command = commands; *command; command++) {
        struct request request;

        if (!(*command)->is_view)
            continue;
        request_init(&request, arena, *command);
        api_read_options(&target, &request.args, &err);
        VECTOR_EACH (arg, request.args.given) {
            if (param_is_local(arg->param))
                BUG("--%s was set over HTTP", arg->param->name);
        }
    }
}
