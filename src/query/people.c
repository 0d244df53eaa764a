#include "query/people.h"

#include "base/text.h"

#include <pwd.h>
#include <strings.h>

int people_read(struct history *history, const char *userlist, struct people *people,
                struct error *err)
{
    struct arena *arena = people->arena;
    text_list warnings = {0};
    struct table *users;

    if (history) {
        if (history_query(
                history, arena,
                "SELECT DISTINCT \"user\" FROM all_runs WHERE \"user\" IS NOT NULL ORDER BY 1",
                NULL, &users, err) < 0)
            return -1;
        for (size_t row = 0; row < table_rows(users); row++)
            *VECTOR_PUSH(arena, people->users) = table_text(users, row, "user");
    }
    people->book.domain = "invalid"; /* so that a list of names alone will do */
    if (userlist && address_book_read(arena, userlist, &people->book, &warnings, err) < 0)
        return -1;
    people->book.domain = NULL;
    return 0;
}

/* The very spelling wins over another letter case. */
static const char *find_name(const text_list *names, const char *typed)
{
    const char *found = NULL;

    VECTOR_EACH (name, *names) {
        if (text_equal(*name, typed) || (!found && strcasecmp(*name, typed) == 0))
            found = *name;
    }
    return found;
}

static bool is_system_user(const char *name)
{
    struct passwd entry, *found = NULL;
    char room[4096];

    return getpwnam_r(name, &entry, room, sizeof(room), &found) == 0 && found;
}

int people_find(const struct people *people, const char *typed, const char **user,
                struct error *err)
{
    const char *name = arena_strndup(people->arena, typed, strcspn(typed, "@"));

    VECTOR_EACH (listed, people->book.users) {
        const char *address = address_book_find(people->arena, &people->book, *listed).address;

        if (address && strcasecmp(address, typed) == 0)
            name = *listed;
    }
    *user = find_name(&people->users, typed);
    if (!*user)
        *user = find_name(&people->users, name);
    if (!*user)
        *user = find_name(&people->book.users, name);
    if (!*user && is_system_user(name))
        *user = name;
    if (*user)
        return 0;
    return error_set(
        err, "'%s' is no user's name or address%s", typed,
        text_suggest(people->arena, name,
                     text_nearest(name, &people->users) ? &people->users : &people->book.users));
}
