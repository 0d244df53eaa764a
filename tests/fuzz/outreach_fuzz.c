/* What outreach reads from a site: each input is tried as a template, a ledger and a user list. */
#include "fuzz.h"

#include "base/file.h"
#include "base/json.h"
#include "commands/outreach/ledger.h"
#include "commands/outreach/template.h"
#include "import/address_book.h"

static void try_template(struct arena *arena, const char *text)
{
    const json_t *values = json_keep(
        arena, json_pack("{sss[{ss}]}", "name", "<Zoë>\n&", "findings", "rule", "idle-gpus"));
    const struct template *template;
    struct error err;

    if (template_parse(arena, text, "name,cluster,findings.rule,latest.id", &template, &err) < 0)
        return;
    template_fill(arena, template, values, false);
    template_fill(arena, template, values, true);
}

static void try_ledger(struct arena *arena, const char *folder)
{
    struct entry snooze = {.time = 1, .user = "newcomer", .snooze_until = 2};
    struct ledger *ledger = ledger_in_memory(arena), *again = ledger_in_memory(arena);
    struct error err;

    if (ledger_join(ledger, folder, true, &err) < 0)
        return;
    if (ledger_add(ledger, &snooze, &err) < 0 || ledger_join(again, folder, false, &err) < 0)
        BUG("a sound ledger did not survive an addition: %s", err.text);
    if (again->entries.count != ledger->entries.count)
        BUG("a ledger lost or gained an entry");
    VECTOR_EACH (entry, again->entries)
        ledger_last_mail(again, (*entry)->role, (*entry)->user);
}

static void try_user_list(struct arena *arena, const char *path)
{
    struct address_book book = {.domain = "example.org"};
    text_list warnings = {0};
    struct contact contact;
    struct error err;

    if (address_book_read(arena, path, &book, &warnings, &err) < 0)
        return;
    contact = address_book_find(arena, &book, "wolf");
    if (contact.address && !address_is_valid(contact.address))
        BUG("a list gave an invalid address");
}

void fuzz_one(struct arena *arena, char *text, size_t length)
{
    const char *folder = fuzz_folder(arena), *path = arena_printf(arena, "%s/ledger.jsonl", folder);
    struct error err;

    if (file_write(arena, path, text, length, 0600, &err) < 0)
        BUG("%s", err.text);
    try_template(arena, text);
    try_user_list(arena, path);
    try_ledger(arena, folder); /* last, since it adds to the file */
}
