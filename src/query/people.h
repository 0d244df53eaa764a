/* Which user a name that someone typed stands for. */
#pragma once

#include "import/address_book.h"
#include "query/history.h"

/* Everyone who is known. All zeros but the arena knows only this machine's users. */
struct people {
    struct arena *arena;
    text_list users;
    struct address_book book;
};

/* Adds the users of all of the history that its viewer may see, and those of the CSV file USERLIST.
 * Either may be NULL. */
int people_read(struct history *history, const char *userlist, struct people *people,
                struct error *err);
/* TYPED is a user's name in any letter case, or their address. An error names the nearest user. */
int people_find(const struct people *people, const char *typed, const char **user,
                struct error *err);
