/* Where people stand when the scheduler decides whose turn it is. */
#include "base/text.h"
#include "request/live_source.h"
#include "request/ranking_source.h"

#include <math.h>

static const struct column columns[] = {
    {"user", COLUMN_TEXT, 0, "the person"},
    {"account", COLUMN_TEXT, COLUMN_OPTIONAL, "the account in which they have this share"},
    {"fair_share", COLUMN_NUMBER, COLUMN_OPTIONAL | COLUMN_PRECISE,
     "from 0 to 1; the higher goes first"},
    {"user_priority", COLUMN_NUMBER, COLUMN_OPTIONAL, "in its place; the lower goes first"},
    {"ahead", COLUMN_COUNT, COLUMN_OPTIONAL, "how many shares stand better"},
    {"recent_use", COLUMN_NUMBER, 0, "what the scheduler holds against it, faded with time"},
    {"use_pct", COLUMN_PERCENT, COLUMN_OPTIONAL, "that, of everybody's"},
};

static bool is_wanted(const struct share *share, const text_list *users, const char *accounts)
{
    if (!share->user || (accounts && !text_in_list(accounts, share->account)))
        return false;
    VECTOR_EACH (user, *users) {
        if (share_is_of(share, *user))
            return true;
    }
    return !users->count;
}

typedef VECTOR(const struct share *) share_list;

static int highest_first(const void *left, const void *right)
{
    const struct share *a = *(const struct share *const *)left,
                       *b = *(const struct share *const *)right;
    int order = (b->standing > a->standing) - (b->standing < a->standing);

    return order ? order : text_compare(a->user, b->user);
}

static int lowest_first(const void *left, const void *right)
{
    return highest_first(right, left);
}

/* People's shares, in the order of their turns. */
static share_list in_turn(struct arena *arena, const struct ranking *ranking)
{
    share_list shares = {0};

    VECTOR_EACH (share, ranking->shares) {
        if (share->user && !isnan(share->standing))
            *VECTOR_PUSH(arena, shares) = share;
    }
    VECTOR_SORT(shares, ranking->lower_wins ? lowest_first : highest_first);
    return shares;
}

static void add_rows(struct table *table, const struct ranking *ranking, const share_list *shares,
                     const text_list *users, const char *accounts)
{
    size_t ahead = 0;

    for (size_t i = 0; i < shares->count; i++) {
        const struct share *share = shares->items[i];

        if (share->standing != shares->items[ahead]->standing)
            ahead = i;
        if (!is_wanted(share, users, accounts))
            continue;
        table_put_text(table, share->user);
        table_put_text(table, share->account);
        table_put_real(table, ranking->lower_wins ? NAN : share->standing);
        table_put_real(table, ranking->lower_wins ? share->standing : NAN);
        table_put_integer(table, ranking->is_partial ? UNKNOWN : (int64_t)ahead);
        table_put_real(table, share->use);
        table_put_real(table, ranking->all_use > 0 ? 100 * share->use / ranking->all_use : NAN);
    }
}

static int build(struct request *request, struct document *doc, struct error *err)
{
    struct arena *arena = request->arena;
    text_list users = args_all(&request->args, "user"),
              accounts = args_all(&request->args, "account");
    const struct snapshot *snapshot;
    const struct ranking *ranking;
    struct table *table;
    share_list shares;

    doc->title = "Fair share";
    if (request_snapshot(request, doc, SNAPSHOT_JOBS, SNAPSHOT_JOBS, &snapshot, err) < 0)
        return -1;
    ranking = request_ranking(request, doc, snapshot);
    shares = in_turn(arena, ranking);
    if (!shares.count && !ranking->is_partial)
        return error_missing(err,
                             "%s tells of no shares here; 'muster why' says what a job waits for",
                             snapshot->scheduler);
    if (!users.count && !accounts.count && !args_switch(&request->args, "all-users"))
        *VECTOR_PUSH(arena, users) = request_live_caller(request);
    table = DOCUMENT_TABLE(doc, "shares", columns);
    table->when_empty = "The scheduler shows no such share.";
    add_rows(table, ranking, &shares, &users,
             accounts.count ? text_join(arena, &accounts, ",") : NULL);
    document_text(
        doc, "The %s %s goes first%s. Recent use is in %s%s.",
        ranking->lower_wins ? "lower" : "higher", ranking->standing_name,
        ranking->is_partial
            ? ""
            : arena_printf(arena, ", among %s", count_of(arena, (int64_t)shares.count, "share")),
        ranking->use_unit,
        ranking->half_life_s > 0 ? arena_printf(arena, ", and counts half after %s",
                                                duration_format(arena, ranking->half_life_s))
                                 : "");
    return 0;
}

const struct command fairshare_command = {
    .name = "fairshare",
    .topic = TOPIC_NOW,
    .summary = "where you stand when the scheduler picks the next job",
    .description =
        "Shows your fair share, or on some schedulers your user priority, how many stand "
        "better, and the recent use that is held against you. 'muster why' says whether "
        "that is what a job waits for.",
    .params =
        (const struct param[]){
            {"user", PARAM_LIST, "NAME", .letter = 'u', .help = "these people, not you"},
            {"account", PARAM_LIST, "NAME", .letter = 'A', .help = "the members of these accounts"},
            {"all-users", PARAM_SWITCH, .help = "everybody, in the order of their turns"},
            CLUSTER_PARAM,
            {0}},
    .groups = PARAM_GROUPS(&live_params),
    .examples = EXAMPLES({"fairshare", "your own"}, {"fairshare -A vision", "a group's members"}),
    .is_view = true,
    .queue = QUEUE_ANSWERS,
    .build = build,
};
