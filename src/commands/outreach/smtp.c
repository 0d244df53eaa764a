#include "commands/outreach/smtp.h"

#include "base/libcurl.h"
#include "base/text.h"

#include <string.h>
#include <sys/param.h>

enum { FIRST_REFUSAL_CODE = 400, CLOSING_CODE = 421, LOGIN_NEEDED_CODE = 530, LONGEST_REPLY = 200 };

struct delivery {
    struct arena *arena;
    const char *unsent;
    const char *refusal; /* the server's last negative reply */
    char curl_error[CURL_ERROR_SIZE];
};

static size_t give_text(char *into, size_t size, size_t count, void *context)
{
    struct delivery *delivery = context;
    size_t bytes = MIN(size * count, strlen(delivery->unsent));

    memcpy(into, delivery->unsent, bytes);
    delivery->unsent += bytes;
    return bytes;
}

static size_t take_reply(const char *line, size_t size, size_t count, void *context)
{
    struct delivery *delivery = context;

    if (size * count > 0 && (*line == '4' || *line == '5'))
        delivery->refusal = text_trim(arena_strndup(delivery->arena, line, size * count));
    return size * count;
}

static void set_server(const struct libcurl *curl, CURL *handle, const struct mailer *mailer)
{
    curl->easy_setopt(handle, CURLOPT_URL, mailer->url);
    curl->easy_setopt(handle, CURLOPT_PROXY, "");
    curl->easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl->easy_setopt(handle, CURLOPT_TIMEOUT, (long)mailer->timeout_s);
    if (mailer->needs_tls)
        curl->easy_setopt(handle, CURLOPT_USE_SSL, (long)CURLUSESSL_ALL);
    if (mailer->ca_file) {
        curl->easy_setopt(handle, CURLOPT_CAINFO, mailer->ca_file);
        curl->easy_setopt(handle, CURLOPT_CAPATH, NULL);
    }
    if (mailer->user) {
        curl->easy_setopt(handle, CURLOPT_USERNAME, mailer->user);
        curl->easy_setopt(handle, CURLOPT_PASSWORD, mailer->password);
    }
}

/* A server that has had the whole text and gave no verdict may have taken the mail. */
static enum fate fate_of_failure(const struct delivery *delivery, long reply_code)
{
    bool was_handed_over = !*delivery->unsent;

    if (reply_code < FIRST_REFUSAL_CODE)
        return was_handed_over ? FATE_UNKNOWN : FATE_FAILED;
    if (reply_code == CLOSING_CODE || reply_code == LOGIN_NEEDED_CODE)
        return FATE_FAILED;
    return was_handed_over || text_starts(delivery->curl_error, "RCPT") ? FATE_REFUSED
                                                                        : FATE_FAILED;
}

static const char *describe(const struct libcurl *curl, const struct mailer *mailer,
                            const struct delivery *delivery, CURLcode code, long reply_code)
{
    const char *cause = *delivery->curl_error ? delivery->curl_error : curl->easy_strerror(code);

    /* A reply to a login may quote what it was given, in any encoding. */
    if (code == CURLE_LOGIN_DENIED)
        return arena_printf(delivery->arena, "%s refused the login of '%s'", mailer->url,
                            mailer->user);
    if (reply_code < FIRST_REFUSAL_CODE || !delivery->refusal)
        return arena_printf(delivery->arena, "%s: %s", mailer->url, cause);
    cause = delivery->refusal;
    if (mailer->password)
        cause = text_replace(delivery->arena, cause, mailer->password, "...");
    return arena_strndup(delivery->arena, cause, strnlen(cause, LONGEST_REPLY));
}

enum fate smtp_send(struct arena *arena, const struct mailer *mailer, const struct message *message,
                    const char **detail)
{
    struct delivery delivery = {.arena = arena, .unsent = message_encode(arena, message)};
    struct error err = {.text = "cannot start libcurl"};
    const struct libcurl *curl = libcurl_load(&err);
    CURL *handle = curl ? curl->easy_init() : NULL;
    struct curl_slist *recipients;
    long reply_code = 0;
    CURLcode code;

    if (!handle) {
        *detail = arena_strdup(arena, err.text);
        return FATE_FAILED;
    }
    recipients = curl->slist_append(NULL, arena_printf(arena, "<%s>", message->to));
    set_server(curl, handle, mailer);
    curl->easy_setopt(handle, CURLOPT_MAIL_FROM, arena_printf(arena, "<%s>", message->from));
    curl->easy_setopt(handle, CURLOPT_MAIL_RCPT, recipients);
    curl->easy_setopt(handle, CURLOPT_UPLOAD, 1L);
    curl->easy_setopt(handle, CURLOPT_READFUNCTION, give_text);
    curl->easy_setopt(handle, CURLOPT_READDATA, &delivery);
    curl->easy_setopt(handle, CURLOPT_HEADERFUNCTION, take_reply);
    curl->easy_setopt(handle, CURLOPT_HEADERDATA, &delivery);
    curl->easy_setopt(handle, CURLOPT_ERRORBUFFER, delivery.curl_error);
    code = curl->easy_perform(handle);
    curl->easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &reply_code);
    if (code != CURLE_OK)
        *detail = describe(curl, mailer, &delivery, code, reply_code);
    curl->easy_cleanup(handle);
    curl->slist_free_all(recipients);
    return code == CURLE_OK ? FATE_SENT : fate_of_failure(&delivery, reply_code);
}
