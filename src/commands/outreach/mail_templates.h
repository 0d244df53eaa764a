/* The templates of each kind of mail, a site's own in place of the built-in ones. */
#pragma once

#include "commands/outreach/message.h"
#include "commands/outreach/template.h"

enum form { FORM_FULL, FORM_SHORT, FORM_PI, FORM_BUDGET, FORM_STAFF, FORM_IDLE, FORM_COUNT };

struct mail_templates {
    const struct template *text[FORM_COUNT];
    const struct template *html[FORM_COUNT]; /* NULL where it is made from the text */
};

/* Checks every template, so that none can fail later. FOLDER may be NULL. */
int mail_templates_load(struct arena *arena, const char *folder, struct mail_templates *templates,
                        struct error *err);
/* Sets the message's subject, text and HTML. */
void mail_templates_fill(struct arena *arena, const struct mail_templates *templates,
                         enum form form, const json_t *values, struct message *message);
