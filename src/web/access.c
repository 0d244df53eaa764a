#include "web/access.h"

#include "base/secret.h"
#include "base/text.h"
#include "web/viewer_snapshot.h"

#include <arpa/inet.h>
#include <limits.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

enum { SHORTEST_SECRET = 16 };
#define SECRET_HEADER "X-Muster-Proxy-Secret"

/* The views whose every figure comes from the snapshot, or from a source that applies the request's
 * scope. Any other is for staff alone until it is listed here. */
#define VIEWS_FOR_ALL \
    "who,jobs,node,nodes,status,why,fairshare,budget,job,plot,search,waste,outreach preview"
#define FAMILY_FOR_ALL "report "

const struct config_key access_config_keys[] = {
    {"staff", CONFIG_LIST, "the users who see everything in the dashboard"},
    {"pis.*", CONFIG_LIST, "the users who lead this account, and see all of its history"},
    {"serve.hosts", CONFIG_LIST, "names that the dashboard goes by, beside this machine's own"},
    {"serve.proxy.user_header", CONFIG_TEXT, "the header that names the user (X-Forwarded-User)"},
    {"serve.proxy.secret_file", CONFIG_TEXT,
     "a private file with the secret that the proxy sends as " SECRET_HEADER},
    {"serve.proxy.user", CONFIG_TEXT,
     "the user, by name or id, that the proxy runs as on the Unix socket"},
    {0},
};

static int load_token(struct arena *arena, struct access *access, struct error *err)
{
    const char *given = getenv("MUSTER_TOKEN");

    if (given && *given) {
        access->token = arena_strdup(arena, given);
        for (; *given; given++) {
            if (*given <= ' ' || *given > '~')
                return error_set(err, "MUSTER_TOKEN must be plain ASCII without spaces");
        }
        return 0;
    }
    access->token_is_random = true;
    return secret_make(arena, &access->token, err);
}

static int load_proxy_secret(struct arena *arena, struct access *access, struct error *err)
{
    static const char key[] = "serve.proxy.secret_file";
    const char *line = NULL;

    if (secret_read(arena, access->config, key, &line, err) < 0)
        return -1;
    /* A header cannot begin or end with a space. */
    access->proxy_secret = line ? text_trim(arena_strdup(arena, line)) : NULL;
    if (line && strlen(access->proxy_secret) < SHORTEST_SECRET)
        return error_set(err, "%s: the secret is shorter than %d characters", key, SHORTEST_SECRET);
    return 0;
}

static int load_proxy_user(struct access *access, struct error *err)
{
    const char *name = config_text(access->config, "serve.proxy.user", NULL);
    const struct passwd *entry;

    if (!name || integer_parse(name, &access->proxy_uid) == 0)
        return 0;
    entry = getpwnam(name);
    if (!entry)
        return error_set(err, "serve.proxy.user: there is no user '%s'", name);
    access->proxy_uid = entry->pw_uid;
    return 0;
}

int access_load(struct arena *arena, const struct config *config, const char *owner,
                struct access *access, struct error *err)
{
    char machine[HOST_NAME_MAX + 1] = "";

    *access = (struct access){
        .config = config,
        .owner = owner,
        .user_header = config_text(config, "serve.proxy.user_header", "X-Forwarded-User"),
        .proxy_uid = UNKNOWN,
        .hosts = config_list(arena, config, "serve.hosts"),
    };
    *VECTOR_PUSH(arena, access->hosts) = "localhost";
    if (gethostname(machine, sizeof(machine) - 1) == 0)
        *VECTOR_PUSH(arena, access->hosts) = arena_strdup(arena, machine);
    if (load_token(arena, access, err) < 0 || load_proxy_secret(arena, access, err) < 0)
        return -1;
    return load_proxy_user(access, err);
}

/* Any port will do, since a tunnel changes it; so will any address, since only a name can be
 * pointed at us by someone else's page. */
static bool is_our_host(const struct access *access, struct arena *arena, const char *header)
{
    bool bracketed = *header == '[';
    const char *name = arena_strndup(arena, header + bracketed,
                                     strcspn(header + bracketed, bracketed ? "]" : ":"));
    struct in6_addr address;

    VECTOR_EACH (host, access->hosts) {
        if (strcasecmp(*host, name) == 0)
            return true;
    }
    return inet_pton(bracketed ? AF_INET6 : AF_INET, name, &address) == 1;
}

int access_check_host(const struct access *access, struct http_call *call)
{
    const char *header = call_header(call, "Host");

    if (!header)
        return reply_error(call, STATUS_BAD_REQUEST, "the request needs one Host header");
    if (!is_our_host(access, call->arena, header))
        return reply_error(call, STATUS_FORBIDDEN,
                           "this server does not go by that name; serve.hosts can add it");
    return 0;
}

/* Takes as long whichever characters are right. */
static bool is_secret(const char *given, const char *secret)
{
    size_t difference, length;

    if (!given || !secret)
        return false;
    length = strlen(secret);
    difference = strlen(given) ^ length;
    for (size_t i = 0; given[i]; i++)
        difference |= (unsigned char)(given[i] ^ secret[i % length]);
    return difference == 0;
}

static const char *bearer_token(const struct http_call *call)
{
    static const char scheme[] = "Bearer ";
    const char *header = call_header(call, "Authorization");

    if (!header || strncasecmp(header, scheme, strlen(scheme)) != 0)
        return NULL;
    header += strlen(scheme);
    return header + strspn(header, " ");
}

static bool comes_from_proxy(const struct access *access, const struct http_call *call)
{
    return (known(access->proxy_uid) && call->peer_uid == access->proxy_uid) ||
           is_secret(call_header(call, SECRET_HEADER), access->proxy_secret);
}

static bool is_listed(const json_t *users, const char *user)
{
    for (size_t i = 0; i < json_array_size(users); i++) {
        if (text_equal(json_string_value(json_array_get(users, i)), user))
            return true;
    }
    return false;
}

static struct viewer viewer_named(const struct access *access, struct arena *arena,
                                  const char *user)
{
    struct scope *scope = ARENA_NEW(arena, struct scope);
    const char *account;
    json_t *leaders;

    if (is_listed(config_get(access->config, "staff"), user))
        return (struct viewer){.user = user, .role = "staff"};
    scope->user = user;
    json_object_foreach (config_get(access->config, "pis"), account, leaders) {
        if (is_listed(leaders, user))
            *VECTOR_PUSH(arena, scope->accounts) = account;
    }
    return (struct viewer){
        .user = user, .role = scope->accounts.count ? "pi" : "user", .scope = scope};
}

/* A comma means that someone's header was joined with the proxy's; Apache writes "(null)" for a
 * visitor who has not logged in. */
static bool is_user_name(const char *name)
{
    return name && *name && !strpbrk(name, ", \t") && !text_equal(name, "(null)");
}

int access_identify(const struct access *access, struct http_call *call, struct viewer *viewer)
{
    const char *user = call_header(call, access->user_header);
    bool proxied = comes_from_proxy(access, call);

    if (proxied && is_user_name(user)) {
        *viewer = viewer_named(access, call->arena, user);
        return 0;
    }
    if (is_secret(bearer_token(call), access->token)) {
        *viewer = (struct viewer){.user = access->owner, .role = "staff", .has_token = true};
        return 0;
    }
    reply_header(call, "WWW-Authenticate", "Bearer realm=\"muster\"");
    if (proxied)
        return reply_error(call, STATUS_UNAUTHORIZED, "the proxy must name one user in %s",
                           access->user_header);
    return reply_error(
        call, STATUS_UNAUTHORIZED,
        "send the token that 'muster serve' printed, as 'Authorization: Bearer TOKEN'");
}

int access_confine(const struct viewer *viewer, struct request *request, struct http_call *call)
{
    const char *name = request->command->name;

    request->caller = viewer->user;
    request->scope = viewer->scope;
    if (viewer->scope && request->snapshot)
        request->snapshot = viewer_snapshot(request->arena, request->snapshot, viewer->scope);
    if (viewer->scope && request->snapshot && !viewer_sees_nodes(request->snapshot) &&
        text_in_list("node,nodes", name))
        return reply_error(call, STATUS_FORBIDDEN, "the scheduler shows its nodes only to staff");
    if (!viewer->scope || text_in_list(VIEWS_FOR_ALL, name) || text_starts(name, FAMILY_FOR_ALL))
        return 0;
    return reply_error(call, STATUS_FORBIDDEN, "only staff may see '%s'", name);
}

const char *access_failure(const struct viewer *viewer, const struct error *err)
{
    return viewer->scope ? "the view failed; staff can see why at the same address" : err->text;
}

bool access_offers_command(const struct command *command)
{
    return command->is_view && command->build;
}

bool access_offers_param(const struct param *param)
{
    return !param_is_local(param);
}
