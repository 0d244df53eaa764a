/* The records of scontrol show job and show node, on one line or several, from Slurm or Spur. */
#pragma once

#include "base/error.h"
#include "base/units.h"

struct show_record {
    char *text;
    size_t line;
    const char *invalid_key; /* the first whose value a getter could not read */
};

typedef VECTOR(struct show_record) show_records;

/* Cuts TEXT into the records that start a line with "JobId=" or "NodeName=". Whatever else starts
 * a line belongs to the record before it: names and commands may hold line breaks. */
show_records show_split(struct arena *arena, char *text);
bool show_is_job(const struct show_record *record);

/* Returns a job's name, and takes it and any comment that follows out of the record, since both may
 * imitate keys. NULL if the record ends before its UserId. */
const char *show_take_name(struct arena *arena, struct show_record *record);
/* A value that may hold spaces. It ends at STOP, which may be NULL, or else with its line. */
const char *show_phrase(struct arena *arena, const struct show_record *record, const char *key,
                        const char *stop);

/* These give UNKNOWN for a key that is absent or has no value. */
int64_t show_count(struct arena *arena, struct show_record *record, const char *key);
int64_t show_mebibytes(struct arena *arena, struct show_record *record, const char *key);
int64_t show_duration(struct arena *arena, struct show_record *record, const char *key);
/* ZONE is "Z" where times are in UTC with no mark, else "". A time that cannot be read is unknown,
 * as users choose their own format. */
int64_t show_time(struct arena *arena, const struct show_record *record, const char *key,
                  const char *zone);
/* Fails if the record has an invalid key. */
int show_check(struct arena *arena, const struct show_record *record, struct error *err);
int show_cut_off(const struct show_record *record, struct error *err);
