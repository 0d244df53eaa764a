#include "request/ranking_source.h"

#include "base/text.h"
#include "request/live_source.h"
#include "schedulers/queue_helper.h"

const struct ranking *request_ranking(struct request *request, struct document *doc,
                                      const struct snapshot *snapshot)
{
    const struct queue_helper *helper = queue_helper_of(snapshot);
    struct ranking *ranking = ARENA_NEW(request->arena, struct ranking);
    const struct scheduler *scheduler;
    struct error err = {0};
    struct runner runner;

    if (snapshot->ranking)
        return snapshot->ranking;
    /* Saved output may lack these calls. */
    if (helper->rank && !request->snapshot &&
        request_scheduler(request, &runner, &scheduler, &err) == 0 &&
        helper->rank(&runner, ranking, &err) < 0 && !runner.replay_dir && doc)
        document_note(doc, "People's shares are not known: %s.", err.text);
    return ranking;
}

bool share_is_of(const struct share *share, const char *user)
{
    const char *dot = share->user && !share->account ? strchr(share->user, '.') : NULL;

    return share->user && (text_equal(share->user, user) || (dot && text_equal(dot + 1, user)));
}
