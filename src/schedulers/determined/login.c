#include "schedulers/determined/login.h"

#include "base/file.h"
#include "base/json.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

const struct config_key determined_config_keys[] = {
    {"determined.master", CONFIG_TEXT, "the address of Determined's master, as --master does"},
    {0},
};

static const char *variable(const char *name)
{
    const char *value = getenv(name);

    return value && *value ? value : NULL;
}

const char *determined_address(const struct runner *runner)
{
    const char *const choices[] = {runner->master, variable("DET_MASTER"),
                                   variable("DET_MASTER_ADDR"),
                                   config_text(runner->config, "determined.master", NULL)};

    for (size_t i = 0; i < ARRAY_LEN(choices); i++) {
        if (choices[i])
            return choices[i];
    }
    return NULL;
}

/* The CLI's spelling, under which it keeps tokens. NULL for what is not an address. */
static const char *canonical_url(struct arena *arena, const char *address)
{
    struct url url;
    size_t length;

    if (url_parse(arena, address, &url) < 0 || strpbrk(url.path, "?#") ||
        (url.scheme && !text_in_list("http,https", url.scheme)))
        return NULL;
    if (!url.port)
        url.port = !url.scheme ? "8080" : text_equal(url.scheme, "https") ? "443" : "80";
    for (length = strlen(url.path); length && url.path[length - 1] == '/';)
        length--;
    return arena_printf(arena, "%s://%s:%s%.*s", url.scheme ? url.scheme : "http", url.host,
                        url.port, (int)length, url.path);
}

/* NULL if it is absent or damaged. The parser's message is dropped, as it may quote a token. */
static json_t *read_cli_file(struct arena *arena, const char *name)
{
    const char *folder = variable("DET_DEBUG_CONFIG_PATH");
    struct error ignored;
    json_t *content;

    if (!folder && variable("XDG_CONFIG_HOME"))
        folder = arena_printf(arena, "%s/determined", variable("XDG_CONFIG_HOME"));
    if (!folder && variable("HOME"))
        folder = arena_printf(arena, "%s/.config/determined", variable("HOME"));
    if (!folder ||
        json_read_file(arena, arena_printf(arena, "%s/%s", folder, name), &content, &ignored) < 0)
        return NULL;
    return content;
}

/* Older files have addresses as they were typed. */
static json_t *entry_for(struct arena *arena, json_t *by_address, const char *url)
{
    json_t *entry = json_object_get(by_address, url);
    const char *address;

    if (entry)
        return entry;
    json_object_foreach (by_address, address, entry) {
        if (text_equal(canonical_url(arena, address), url))
            return entry;
    }
    return NULL;
}

text_list determined_known_masters(struct arena *arena)
{
    json_t *masters = json_object_get(read_cli_file(arena, "auth.json"), "masters"), *entry;
    text_list addresses = {0};
    const char *address;

    json_object_foreach (masters, address, entry) {
        if (canonical_url(arena, address))
            *VECTOR_PUSH(arena, addresses) = address;
    }
    return addresses;
}

static void add_token(struct arena *arena, struct determined_login *login, const char *text)
{
    char *token = text ? text_trim(arena_strdup(arena, text)) : NULL;

    if (token && *token && !strpbrk(token, "\r\n"))
        *VECTOR_PUSH(arena, login->tokens) = token;
}

static void find_tokens(struct arena *arena, struct determined_login *login)
{
    json_t *file = read_cli_file(arena, "auth.json"), *masters = json_object_get(file, "masters");
    json_t *entry = masters ? entry_for(arena, masters, login->url) : file;
    const char *user = variable("DET_USER");

    if (user && getenv("DET_PASS")) {
        login->user = user;
        login->password = getenv("DET_PASS");
    } else if (!user || !variable("DET_USER_TOKEN")) {
        user = json_text_at(entry, "active_user");
    }
    if (user)
        add_token(arena, login, json_text_at(json_object_get(entry, "tokens"), user));
    add_token(arena, login, variable("DET_USER_TOKEN"));
}

static void find_trust(struct arena *arena, struct determined_login *login)
{
    const char *file = variable("DET_MASTER_CERT_FILE");

    if (!text_starts(login->url, "https:"))
        return;
    login->trust.server_name = variable("DET_MASTER_CERT_NAME");
    if (!file)
        login->trust.ca_pem =
            json_string_value(entry_for(arena, read_cli_file(arena, "certs.json"), login->url));
    else if (strcasecmp(file, "noverify") == 0)
        login->trust.unverified = true;
    else
        login->trust.ca_file = file;
}

static int ask_for_address(struct arena *arena, struct error *err)
{
    text_list masters = determined_known_masters(arena);

    return error_set(err, "no address for Determined's master; set DET_MASTER or give --master%s%s",
                     masters.count ? "; det has logged in to " : " URL",
                     text_join(arena, &masters, ", "));
}

int determined_login_find(struct runner *runner, struct determined_login *login, struct error *err)
{
    const char *address = determined_address(runner);

    if (!address)
        return ask_for_address(runner->arena, err);
    *login = (struct determined_login){.url = canonical_url(runner->arena, address)};
    if (!login->url)
        return error_usage(err,
                           "invalid address of Determined's master '%s'; write it as "
                           "https://host:port, without a password",
                           strchr(address, '@') ? strrchr(address, '@') : address);
    find_tokens(runner->arena, login);
    find_trust(runner->arena, login);
    return 0;
}
