/* Text with {{name}} for a value, {{#name}}...{{/name}} for a part that is kept if there is a value
 * and repeated for a list, and {{^name}}...{{/name}} for one that is kept if there is none. */
#pragma once

#include "base/error.h"

#include <jansson.h>

struct template;

/* NAMES is a comma list of all that it may use; "jobs.id" is a name within the list "jobs". Errors
 * name the line. */
int template_parse(struct arena *arena, const char *text, const char *names,
                   const struct template **template, struct error *err);
/* VALUES is an object of text, and of arrays of such objects. */
const char *template_fill(struct arena *arena, const struct template *template,
                          const json_t *values, bool as_html);
