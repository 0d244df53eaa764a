#include "schedulers/determined/client.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

enum { HTTP_OK = 200, HTTP_REDIRECTS = 3, HTTP_UNAUTHORIZED = 401 };

int determined_open(struct runner *runner, struct determined *client, struct error *err)
{
    *client = (struct determined){.runner = runner, .login.url = ""};
    if (runner->replay_dir)
        return 0;
    if (determined_login_find(runner, &client->login, err) < 0)
        return -1;
    if (client->login.trust.unverified)
        client->warning = "The master's TLS certificate is not verified, because "
                          "DET_MASTER_CERT_FILE is 'noverify'.";
    return 0;
}

static struct http_request *new_request(struct determined *client, const char *path,
                                        const json_t *body)
{
    struct arena *arena = client->runner->arena;
    struct http_request *request = ARENA_NEW(arena, struct http_request);
    char *text = body ? json_dumps(body, JSON_COMPACT) : NULL;

    request->url = arena_printf(arena, "%s%s", client->login.url, path);
    request->trust = client->login.trust;
    request->json_body = arena_strdup(arena, text);
    free(text);
    if (client->token_index < client->login.tokens.count)
        request->token = client->login.tokens.items[client->token_index];
    return request;
}

/* This goes past the runner, so that no capture can hold the password or the token. */
static bool log_in(struct determined *client)
{
    struct arena *arena = client->runner->arena;
    json_t *body = json_keep(arena, json_pack("{s:s, s:s, s:b}", "username", client->login.user,
                                              "password", client->login.password, "isHashed", 0));
    struct http_request *request = new_request(client, "/api/v1/auth/login", body);
    struct error ignored;
    json_t *answer;

    client->login.password = NULL;
    http_run_all(arena, &request, 1, client->runner->timeout_s);
    if (request->status != HTTP_OK ||
        json_parse(arena, request->body, request->body_length, &answer, &ignored) < 0 ||
        !json_text_at(answer, "token"))
        return false;
    *VECTOR_PUSH(arena, client->login.tokens) = json_text_at(answer, "token");
    return true;
}

static bool take_next_login(struct determined *client)
{
    if (client->token_index < client->login.tokens.count)
        client->token_index++;
    return client->token_index < client->login.tokens.count ||
           (client->login.password && log_in(client));
}

static const char *how_to_log_in(const struct determined *client)
{
    const char *cause = client->login.tokens.count ? "the login has expired or was refused"
                                                   : "you are not logged in";

    if (client->login.user)
        cause = "DET_USER and DET_PASS were refused";
    return arena_printf(client->runner->arena, "%s; run 'det -m %s user login'", cause,
                        *client->login.url ? client->login.url : "URL");
}

static const char *describe_status(const struct determined *client,
                                   const struct determined_call *call)
{
    const char *said = json_text_at(json_object_get(call->json, "error"), "error");

    if (call->status == HTTP_UNAUTHORIZED)
        return how_to_log_in(client);
    if (!said)
        said = json_text_at(call->json, "message");
    if (call->status / 100 == HTTP_REDIRECTS)
        said = "a redirect, which is not followed; give the master's own address";
    return arena_printf(client->runner->arena, "HTTP %ld for %.*s%s%.300s", call->status,
                        (int)strcspn(call->path, "?"), call->path, said ? ": " : "",
                        said ? said : "");
}

static void take_answer(struct determined *client, const struct call *made,
                        struct determined_call *call)
{
    struct arena *arena = client->runner->arena;
    const char *failure = made->process.failure;
    struct error ignored;

    call->status = made->http->status;
    call->text = made->process.out;
    call->length = made->process.out_length;
    call->json = NULL;
    if (!failure && (!call->as_text || call->status != HTTP_OK))
        json_parse(arena, call->text, call->length, &call->json, &ignored);
    if (failure && strstr(failure, "certificate"))
        failure = arena_printf(arena, "%s; to trust it, set DET_MASTER_CERT_FILE to its PEM file",
                               failure);
    else if (!failure && call->status != HTTP_OK)
        failure = describe_status(client, call);
    else if (!failure && !call->as_text && !json_is_object(call->json))
        failure = arena_printf(arena, "its answer for %.*s is cut off or not JSON",
                               (int)strcspn(call->path, "?"), call->path);
    call->failure = failure
                        ? arena_printf(arena, "Determined%s%s: %s",
                                       *client->login.url ? " at " : "", client->login.url, failure)
                        : NULL;
}

/* Makes the calls that have no answer yet. Returns how many were refused for the login, or -1. */
static int make_calls(struct determined *client, struct determined_call *const *calls, size_t count,
                      bool again, struct error *err)
{
    struct arena *arena = client->runner->arena;
    struct call *made = ARENA_ARRAY(arena, struct call, count);
    VECTOR(struct call *) batch = {0};
    int refused = 0;

    for (size_t i = 0; i < count; i++) {
        if (again && calls[i]->status != HTTP_UNAUTHORIZED)
            continue;
        made[i] = (struct call){calls[i]->label, .optional = true,
                                .http = new_request(client, calls[i]->path, calls[i]->body)};
        *VECTOR_PUSH(arena, batch) = &made[i];
    }
    if (runner_run(client->runner, batch.items, batch.count, err) < 0)
        return -1;
    for (size_t i = 0; i < count; i++) {
        if (made[i].http)
            take_answer(client, &made[i], calls[i]);
        refused += calls[i]->status == HTTP_UNAUTHORIZED;
    }
    return refused;
}

int determined_run(struct determined *client, struct determined_call *const *calls, size_t count,
                   struct error *err)
{
    int refused = make_calls(client, calls, count, false, err);

    while (refused > 0 && take_next_login(client))
        refused = make_calls(client, calls, count, true, err);
    if (refused < 0)
        return -1;
    for (size_t i = 0; i < count; i++) {
        if (calls[i]->failure && !calls[i]->optional)
            return error_set(err, "%s", calls[i]->failure);
    }
    return 0;
}

int determined_ask(struct determined *client, const char *label, const char *path,
                   const json_t *body, json_t **answer, struct error *err)
{
    struct determined_call call = {label, path, body};

    if (determined_run(client, &(struct determined_call *){&call}, 1, err) < 0)
        return -1;
    *answer = call.json;
    return 0;
}
