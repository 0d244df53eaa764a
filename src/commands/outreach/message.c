#include "commands/outreach/message.h"

#include "base/buffer.h"
#include "base/clock.h"
#include "base/utf8.h"

#include <glib.h>
#include <inttypes.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

/* Quoted-printable never has "=_", so no text can end a part. */
#define BOUNDARY "=_muster_part"

enum { LONGEST_BODY_LINE = 75, LONGEST_HEADER_LINE = 76, MOST_WORD_BYTES = 39 };

const char *message_new_id(struct arena *arena, const char *from, int64_t now)
{
    uint64_t tag;

    if (getrandom(&tag, sizeof(tag), 0) < 0)
        tag = (uint64_t)(clock_elapsed_s() * 1e9) ^ (uint64_t)getpid();
    return arena_printf(arena, "%" PRId64 ".%016" PRIx64 "%s", now, tag,
                        from ? strchr(from, '@') : "@localhost");
}

/* As much of TEXT as one encoded word takes: whole characters, and whole words if it can, since
 * some readers put a space where a name is divided. */
static size_t word_bytes(const char *text)
{
    const char *end = text, *next = text, *space;

    while (*next && next - text <= MOST_WORD_BYTES) {
        utf8_next(&next);
        end = next - text <= MOST_WORD_BYTES ? next : end;
    }
    space = *end ? memrchr(text, ' ', (size_t)(end - text)) : NULL;
    return (size_t)((space ? space + 1 : end) - text);
}

/* RFC 2047 words, each on a line of its own. */
static void add_encoded_words(struct buffer *out, const char *text)
{
    while (*text) {
        size_t bytes = word_bytes(text);
        char *encoded = g_base64_encode((const guchar *)text, bytes);

        buffer_printf(out, "=?utf-8?B?%s", encoded);
        g_free(encoded);
        text += bytes;
        buffer_add_text(out, *text ? "?=\r\n " : "?=");
    }
}

static bool is_plain(const char *text)
{
    for (const char *c = text; *c; c++) {
        if (*c < ' ' || *c > '~')
            return false;
    }
    return !strstr(text, "=?");
}

static void add_subject(struct arena *arena, struct buffer *out, const char *subject)
{
    subject = utf8_clean(arena, subject);
    buffer_add_text(out, "Subject: ");
    if (is_plain(subject) &&
        strlen("Subject: ") + strlen(subject) <= 2 * (size_t)LONGEST_HEADER_LINE)
        buffer_add_text(out, subject);
    else
        add_encoded_words(out, subject);
    buffer_add_text(out, "\r\n");
}

static void add_mailbox(struct arena *arena, struct buffer *out, const char *header,
                        const char *name, const char *address)
{
    if (!address)
        return;
    name = utf8_clean(arena, name);
    buffer_printf(out, "%s: ", header);
    if (!name || !*name) {
        buffer_printf(out, "%s\r\n", address);
    } else if (is_plain(name) && !strpbrk(name, "\"\\") && strlen(name) <= LONGEST_HEADER_LINE) {
        buffer_printf(out, "\"%s\" <%s>\r\n", name, address);
    } else {
        add_encoded_words(out, name);
        buffer_printf(out, "\r\n <%s>\r\n", address);
    }
}

/* strftime's names of days and months are English, since only LC_CTYPE is ever set. */
static void add_headers(struct arena *arena, struct buffer *out, const struct message *message)
{
    buffer_printf(out, "Date: %s\r\n",
                  time_format_as(arena, message->time, "%a, %d %b %Y %H:%M:%S %z"));
    add_mailbox(arena, out, "From", message->from_name, message->from);
    add_mailbox(arena, out, "To", message->to_name, message->to);
    add_mailbox(arena, out, "Reply-To", NULL, message->reply_to);
    add_subject(arena, out, message->subject);
    buffer_printf(out,
                  "Message-ID: <%s>\r\n"
                  "Auto-Submitted: auto-generated\r\n"
                  "MIME-Version: 1.0\r\n"
                  "Content-Type: multipart/alternative; boundary=\"" BOUNDARY "\"\r\n\r\n",
                  message->id);
}

static void add_part(struct buffer *out, const char *type, const char *text)
{
    size_t width = 0;

    buffer_printf(out,
                  "--" BOUNDARY "\r\nContent-Type: text/%s; charset=utf-8\r\n"
                  "Content-Transfer-Encoding: quoted-printable\r\n\r\n",
                  type);
    for (; *text; text++) {
        bool is_literal = (*text > ' ' && *text <= '~' && *text != '=') ||
                          (*text == ' ' && text[1] && text[1] != '\n');

        if (*text == '\n') {
            buffer_add_text(out, "\r\n");
            width = 0;
            continue;
        }
        if (width + (is_literal ? 1 : 3) > LONGEST_BODY_LINE) {
            buffer_add_text(out, "=\r\n");
            width = 0;
        }
        if (is_literal)
            buffer_add_char(out, *text);
        else
            buffer_printf(out, "=%02X", (unsigned char)*text);
        width += is_literal ? 1 : 3;
    }
    buffer_add_text(out, "\r\n");
}

const char *message_encode(struct arena *arena, const struct message *message)
{
    struct buffer out = {0};

    add_headers(arena, &out, message);
    add_part(&out, "plain", message->text);
    add_part(&out, "html", message->html);
    buffer_add_text(&out, "--" BOUNDARY "--\r\n");
    return buffer_finish(&out, arena);
}
