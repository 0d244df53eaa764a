/* Jobstats summaries. An input that starts with a brace is packed first, to get past gzip. */
#include "fuzz.h"

#include "base/buffer.h"
#include "schedulers/slurm/sacct_jobstats.h"

#define ZLIB_CONST
#include <glib.h>
#include <zlib.h>

static const char *pack(struct arena *arena, const char *json, size_t length)
{
    unsigned char *packed = arena_alloc(arena, 2 * length + 64);
    z_stream gzip = {.next_in = (const unsigned char *)json,
                     .avail_in = (uInt)length,
                     .next_out = packed,
                     .avail_out = (uInt)(2 * length + 64)};
    struct buffer comment = {0};

    deflateInit2(&gzip, Z_NO_COMPRESSION, Z_DEFLATED, 16 + 9, 1, Z_DEFAULT_STRATEGY);
    deflate(&gzip, Z_FINISH);
    buffer_add_text(&comment, "JS1:");
    buffer_add_text(&comment, arena_adopt(arena, g_base64_encode(packed, gzip.total_out)));
    deflateEnd(&gzip);
    return buffer_finish(&comment, arena);
}

void fuzz_one(struct arena *arena, char *text, size_t length)
{
    struct run run;

    run_init(&run);
    run.elapsed_s = 600;
    run.cpus = run.gpus = 2;
    jobstats_apply(arena, *text == '{' ? pack(arena, text, length) : text, &run);
}
