/* ClassAds one by one, from what the HTCondor tools print with -long, -json or -jsonl, or from a
 * schedd's history file. The form is told by the content; several JSON arrays may follow each
 * other, and no text at all is no ads. */
#pragma once

#include "schedulers/condor/classad.h"

#include <stdio.h>

#define CLASSAD_LONGEST_TEXT ((size_t)16 << 20) /* of one ad */

struct classad_reader;

/* The reader belongs to the arena. It does not close STREAM. */
struct classad_reader *classad_reader_open(struct arena *arena, FILE *stream);
/* TEXT is not copied. */
struct classad_reader *classad_reader_of_text(struct arena *arena, const char *text, size_t length);

/* Reads the next ad into AD_ARENA, which may be reset between calls. Returns 1, 0 at the end, or -1
 * with a message that names the line. After -1 it may be called again, and goes on with the next
 * ad; where it cannot, it gives 0. */
int classad_next(struct classad_reader *reader, struct arena *ad_arena, struct classad *ad,
                 struct error *err);
/* The line on which the ad that was read last begins. */
size_t classad_reader_line(const struct classad_reader *reader);
/* The text of the ad that was read or refused last. Never NULL; it lasts until the next call. */
const char *classad_reader_text(const struct classad_reader *reader);

typedef VECTOR(struct classad) classad_list;

/* Adds every ad of TEXT to ADS. */
int classads_parse(struct arena *arena, const char *text, size_t length, classad_list *ads,
                   struct error *err);
