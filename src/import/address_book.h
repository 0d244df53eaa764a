/* People's names and addresses, from a site's list or its mail domain. None is ever guessed. */
#pragma once

#include "base/error.h"
#include "base/map.h"

struct contact {
    const char *first_name, *full_name; /* clean text, or NULL */
    const char *address;                /* valid, or NULL */
    const char *fault;                  /* why the list gives no address; may be NULL */
};

/* All zeros knows nobody. */
struct address_book {
    text_list users;    /* as the list spells them */
    struct map by_user; /* in lower case */
    const char *domain;
};

/* One plain address, which can neither add a header or a recipient nor name a program or file. */
bool address_is_valid(const char *address);

/* Rows that cannot be read are left out, and told of in WARNINGS. */
int address_book_read(struct arena *arena, const char *path, struct address_book *book,
                      text_list *warnings, struct error *err);
struct contact address_book_find(struct arena *arena, const struct address_book *book,
                                 const char *user);
