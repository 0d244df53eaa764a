/* Slurm's two ways to list resources. Shares of a GPU count as shards, whether "shard" or "mps". */
#pragma once

#include "model/gpu.h"

/* What is not listed is UNKNOWN. */
struct tres {
    int64_t nodes;
    int64_t cpus;
    int64_t mem_bytes;
    int64_t gpus;      /* the total; the types are a part of it, never on top */
    gpu_set gpu_types; /* only those that the site's accounting tracks */
    int64_t shards;
};

/* "cpu=8,mem=64G,node=2,gres/gpu=4,gres/gpu:a100=4". TEXT may be NULL. */
int tres_parse(struct arena *arena, const char *text, struct tres *tres);

struct gres {
    gpu_set gpus;
    int64_t shards;
    int64_t gpus_with_shards; /* UNKNOWN unless it lists shards by device */
};

/* What a node has or uses, or a job asks for: "gpu:a100:4(S:0-1),shard:8", "gres/gpu:a100=1",
 * "gres:gpu". TEXT may be NULL. */
int gres_parse(struct arena *arena, const char *text, struct gres *gres);
