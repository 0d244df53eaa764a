#include "import/address_book.h"

#include "base/csv.h"
#include "base/text.h"
#include "base/utf8.h"

#include <glib.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#define LETTERS_AND_DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
#define USER_HEADINGS "user,username,login,netid,user id"

enum { LONGEST_ADDRESS = 254, LONGEST_NAME = 80 };

struct columns {
    int user, first, last, name, email;
};

static bool is_dotted(const char *text, size_t length, const char *allowed)
{
    return length && strspn(text, allowed) >= length && !strchr(".-", text[0]) &&
           text[length - 1] != '.' && !memmem(text, length, "..", 2);
}

bool address_is_valid(const char *address)
{
    const char *at = strchr(address, '@');

    return at && strlen(address) <= LONGEST_ADDRESS &&
           is_dotted(address, (size_t)(at - address), LETTERS_AND_DIGITS "._+-'=") &&
           is_dotted(at + 1, strlen(at + 1), LETTERS_AND_DIGITS ".-");
}

/* What is not UTF-8 was saved by a spreadsheet in its Western code page, as a rule. */
static const char *as_utf8(struct arena *arena, const char *text)
{
    return g_utf8_validate(text, -1, NULL)
               ? text
               : arena_adopt(arena, g_convert(text, -1, "UTF-8", "CP1252", NULL, NULL, NULL));
}

static const char *name_at(struct arena *arena, const struct csv *csv, int column)
{
    const char *name = csv_field(csv, column);

    return name ? utf8_shorten(arena, utf8_clean(arena, as_utf8(arena, name)), LONGEST_NAME, true)
                : NULL;
}

/* Also as address books export it: "Ada Lovelace <ada@example.org>" or "mailto:ada@example.org". */
static const char *bare_address(struct arena *arena, const char *text)
{
    const char *open = strchr(text, '<');

    if (open && text_ends(open, ">") && !memchr(text, '@', (size_t)(open - text)))
        return arena_strndup(arena, open + 1, strlen(open) - strlen("<>"));
    return arena_strdup(arena, text_starts(text, "mailto:") ? text_after(text, "mailto:") : text);
}

static struct contact read_contact(struct arena *arena, const struct csv *csv,
                                   const struct columns *columns)
{
    const char *last = name_at(arena, csv, columns->last), *email = csv_field(csv, columns->email);
    struct contact contact = {.first_name = name_at(arena, csv, columns->first),
                              .full_name = name_at(arena, csv, columns->name)};

    if (!contact.full_name)
        contact.full_name = contact.first_name && last
                                ? arena_printf(arena, "%s %s", contact.first_name, last)
                                : contact.first_name;
    if (email && address_is_valid(bare_address(arena, email)))
        contact.address = bare_address(arena, email);
    else if (email)
        contact.fault =
            arena_printf(arena, "line %" PRId64 " of the list has '%.60s'", csv->line, email);
    return contact;
}

static const char *lower_case(struct arena *arena, const char *user)
{
    return user ? arena_adopt(arena, g_ascii_strdown(user, -1)) : NULL;
}

static void add_contact(struct arena *arena, struct address_book *book, const char *user,
                        struct contact contact, int64_t line)
{
    void **place = map_place(arena, &book->by_user, lower_case(arena, user));
    struct contact *earlier = *place;

    if (!earlier) {
        *VECTOR_PUSH(arena, book->users) = arena_strdup(arena, user);
        *place = earlier = ARENA_NEW(arena, struct contact);
        *earlier = contact;
    } else if (!earlier->address && !earlier->fault) {
        *earlier = contact;
    } else if (earlier->address && contact.address &&
               strcasecmp(earlier->address, contact.address) != 0) {
        earlier->address = NULL;
        earlier->fault =
            arena_printf(arena, "line %" PRId64 " of the list gives a second address", line);
    }
}

static int read_rows(struct arena *arena, struct input *input, struct address_book *book,
                     text_list *warnings, struct error *err)
{
    struct columns columns;
    struct csv *csv;
    int rc = csv_open(arena, input, USER_HEADINGS, &csv, err);

    if (rc <= 0)
        return rc < 0 ? -1 : error_set(err, "no column is headed 'user' or 'username'");
    columns = (struct columns){
        .user = csv_column(csv, USER_HEADINGS),
        .first = csv_column(csv, "first,first name,given name"),
        .last = csv_column(csv, "last,last name,surname,family name"),
        .name = csv_column(csv, "name,full name"),
        .email = csv_column(csv, "email,email address,mail,address"),
    };
    if (columns.email == CSV_NO_COLUMN && !book->domain)
        return error_set(err, "no column is headed 'email'");
    while ((rc = csv_next(csv, err)) > 0) {
        const char *user = csv_field(csv, columns.user);

        if (csv->fault)
            *VECTOR_PUSH(arena, *warnings) =
                arena_printf(arena, "%s line %" PRId64 " is left out: %s.", input_name(input),
                             csv->line, csv->fault);
        else if (user)
            add_contact(arena, book, user, read_contact(arena, csv, &columns), csv->line);
    }
    return rc;
}

int address_book_read(struct arena *arena, const char *path, struct address_book *book,
                      text_list *warnings, struct error *err)
{
    struct input *input;

    if (input_open_within(arena, path, 16 * MIB, &input, err) < 0)
        return -1;
    if (read_rows(arena, input, book, warnings, err) < 0)
        return error_prefix(err, "%s", input_name(input));
    return 0;
}

struct contact address_book_find(struct arena *arena, const struct address_book *book,
                                 const char *user)
{
    const struct contact *listed = map_get(&book->by_user, lower_case(arena, user));
    struct contact contact = listed ? *listed : (struct contact){0};

    if (!contact.address && !contact.fault && book->domain) {
        const char *address = arena_printf(arena, "%s@%s", user, book->domain);

        if (address_is_valid(address))
            contact.address = address;
        else
            contact.fault = "the user's name cannot be part of an address";
    }
    return contact;
}
