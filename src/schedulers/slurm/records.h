/* The output of squeue and sinfo under a format of ours. Slurm escapes nothing, so fields end in
 * control bytes. */
#pragma once

#include "base/error.h"
#include "schedulers/separators.h"

#define SLURM_FIELD_END FIELD_END
#define SLURM_RECORD_END RECORD_END

struct records {
    const char *program; /* for messages */
    const char *const *names;
    size_t field_count;
    char *at, *end;
    size_t number; /* of the record read last */
    size_t
        later_fields; /* how many of the last fields an older capture lacks; they read as empty */
};

/* The value of -O. */
const char *records_format(struct arena *arena, const char *const *names, size_t field_count);
/* Cuts the next record into FIELDS. Returns 1, 0 at the end, or -1 for text of another shape. */
int records_next(struct records *records, char **fields, struct error *err);
/* Sets the error for a field of the record read last. */
int records_invalid(const struct records *records, char *const *fields, size_t field,
                    struct error *err);
