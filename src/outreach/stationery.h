/* The templates of each kind of mail, a site's own in place of the built-in ones. */
#pragma once

#include "outreach/message.h"
#include "outreach/template.h"

enum form { FORM_FULL, FORM_SHORT, FORM_PI, FORM_STAFF, FORM_COUNT };

struct stationery {
    const struct template *text[FORM_COUNT];
    const struct template *html[FORM_COUNT]; /* NULL where it is made from the text */
};

/* Checks every template, so that none can fail later. FOLDER may be NULL. */
int stationery_load(struct arena *arena, const char *folder, struct stationery *stationery,
                    struct error *err);
/* Sets the message's subject, text and HTML. */
void stationery_write(struct arena *arena, const struct stationery *stationery, enum form form,
                      const json_t *values, struct message *message);
