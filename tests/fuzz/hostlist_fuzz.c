/* Host lists, which must come back the same after a round trip; array ids; node features. */
#include "fuzz.h"

#include "base/map.h"
#include "model/hostlist.h"
#include "model/job.h"
#include "placement/features.h"

void fuzz_one(struct arena *arena, char *text, size_t length)
{
    text_list names = {0}, again = {0};
    struct map distinct = {0};
    struct error err;
    int64_t tasks;

    (void)length;
    if (job_id_tasks(text, &tasks) == 0 && tasks < 1)
        BUG("an id without tasks");
    features_satisfy("a100,ib", text);
    if (hostlist_expand(arena, text, &names, &err) < 0 || names.count > 2000)
        return;
    if (hostlist_expand(arena, hostlist_compress(arena, &names), &again, &err) < 0)
        BUG("%s", err.text);
    VECTOR_EACH (name, names)
        map_add(arena, &distinct, *name);
    VECTOR_EACH (name, again) {
        if (!map_get(&distinct, *name) || again.count != distinct.count)
            BUG("'%s' changed in a round trip", text);
    }
}
