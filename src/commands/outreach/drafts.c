#include "commands/outreach/drafts.h"

#include "base/buffer.h"
#include "base/file.h"
#include "base/inputs_seen.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>

static const struct column mail_columns[] = {
    {"user", COLUMN_TEXT, 0, "whom it is for"},
    {"role", COLUMN_TEXT, COLUMN_MINOR, "user, holder, pi or staff"},
    {"to", COLUMN_TEXT, 0, "their address"},
    {"subject", COLUMN_TEXT, COLUMN_LOOSE, "its subject"},
    {"text", COLUMN_TEXT, COLUMN_DETAIL, "its text part"},
    {"eml", COLUMN_TEXT, COLUMN_DETAIL, "all of it, as a mail program opens it"},
};

static bool is_spared(const struct letter *letter)
{
    return letter->status != STATUS_DUE && letter->status != STATUS_OVER_CAP &&
           letter->status != STATUS_NO_ADDRESS;
}

static const char *readable(struct arena *arena, const struct message *message)
{
    const char *to = message->to ? message->to : "(no address)";

    return arena_printf(arena, "To: %s\nSubject: %s\n\n%s",
                        message->to && message->to_name
                            ? arena_printf(arena, "%s <%s>", message->to_name, message->to)
                            : to,
                        message->subject, message->text);
}

void drafts_show(struct document *doc, const struct writer *writer)
{
    struct table *mails = DOCUMENT_TABLE(doc, "mails", mail_columns);

    mails->detail = true;
    VECTOR_EACH (letter, writer->plan->letters) {
        struct message message;

        if (is_spared(letter))
            continue;
        message = writer_write(writer, letter);
        table_put_text(mails, letter->user);
        table_put_text(mails, role_names[letter->role]);
        table_put_text(mails, message.to);
        table_put_text(mails, message.subject);
        table_put_text(mails, message.text);
        table_put_text(mails, message_encode(doc->arena, &message));
        document_section(doc, arena_printf(doc->arena, "Mail to %s%s", letter->user,
                                           letter->role == ROLE_PI ? ", as PI" : ""));
        document_code(doc, readable(doc->arena, &message));
    }
}

/* No two letters get one name, and no name leaves the folder. */
static const char *file_name(struct arena *arena, const struct letter *letter)
{
    struct buffer name = {0};

    if (letter->role == ROLE_STAFF)
        return "+staff.eml";
    for (const char *c = letter->user; *c; c++) {
        if (isalnum((unsigned char)*c) || *c == '_' || (c > letter->user && strchr("-.@", *c)))
            buffer_add_char(&name, *c);
        else
            buffer_printf(&name, "%%%02X", (unsigned char)*c);
    }
    buffer_printf(&name, "%s.eml", letter->role == ROLE_PI ? "+pi" : "");
    return buffer_finish(&name, arena);
}

int drafts_save(struct document *doc, const struct writer *writer, const char *folder,
                struct error *err)
{
    struct arena *arena = doc->arena;
    int64_t files = 0;

    if (folder_make(arena, folder, 0700, err) < 0)
        return -1;
    VECTOR_EACH (letter, writer->plan->letters) {
        struct message message;
        const char *eml, *path;

        if (is_spared(letter) || !letter->contact.address)
            continue;
        message = writer_write(writer, letter);
        eml = message_encode(arena, &message);
        path = arena_printf(arena, "%s/%s", folder, file_name(arena, letter));
        if (inputs_check_output(path, err) < 0 ||
            file_write(arena, path, eml, strlen(eml), 0600, err) < 0)
            return -1;
        files++;
    }
    document_note(doc, "Wrote %s to %s.", count_of(arena, files, "mail"), folder);
    if (files && !writer->plan->settings->sender)
        document_note(doc, "They have no sender: give --sender, or set outreach.sender.");
    return 0;
}
