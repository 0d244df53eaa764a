/* Takes people out of a capture, and leaves it fit to replay with the same figures. */
#pragma once

#include "base/buffer.h"
#include "schedulers/capture.h"
#include "schedulers/pseudonyms.h"

/* Rewrites each output field by field. Whatever it cannot place is dropped, never passed on. */
void capture_anonymize(struct arena *arena, struct capture *capture);

/* For each scheduler's anonymizer. */

/* One output on its way from TEXT, a copy that may be cut up, to OUT. */
struct rewrite {
    struct arena *arena;
    struct pseudonyms *pseudonyms;
    const struct capture_call *call;
    char *text;
    struct buffer out;
};

enum field_kind field_kind_of(const struct rewrite *rewrite, const char *field);
void rewrite_put_field(struct rewrite *rewrite, const char *field, const char *value);
void rewrite_put_row(struct rewrite *rewrite, const text_list *fields, const char *const *values,
                     char separator, const char *ending);
/* Stands in for text that cannot be read, so that a replay fails there as the view did. */
void rewrite_put_damage(struct rewrite *rewrite);
/* Works on the text, as an answer may be several arrays, or cut off. */
void rewrite_json(struct rewrite *rewrite);
