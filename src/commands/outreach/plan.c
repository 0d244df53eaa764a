#include "commands/outreach/plan.h"

#include "assess/waste/tables.h"
#include "base/clock.h"
#include "base/text.h"

#include <string.h>
#include <strings.h>
#include <sys/param.h>

/* A finding is left out of a mail when more specific ones explain this much of its hours. */
#define EXPLAINED_SHARE 0.8
/* A weekly job that starts a moment early, or an hour early in spring, does not lose a week. */
#define COOL_DOWN_SLACK_S (2 * HOUR_S)

const char *const status_names[STATUS_COUNT] = {
    [STATUS_DUE] = "due",
    [STATUS_OVER_CAP] = "over the cap",
    [STATUS_NO_ADDRESS] = "no address",
    [STATUS_SNOOZED] = "snoozed",
    [STATUS_COOLING_DOWN] = "cooling down",
    [STATUS_NOTHING_NEW] = "nothing new",
    [STATUS_UNKNOWN] = "unknown",
    [STATUS_SENT] = "sent",
    [STATUS_REHEARSED] = "rehearsed",
    [STATUS_REFUSED] = "refused",
    [STATUS_FAILED] = "failed",
};

/* The time of one person's flagged jobs, by rule. */
struct overlap {
    size_t letter;
    double flagged_s[MOST_RULES], explained_s[MOST_RULES];
};

static const char *date_text(const struct plan *plan, int64_t time)
{
    return time_format_as(plan->arena, time, "%Y-%m-%d");
}

static void set_status(const struct plan *plan, struct letter *letter, enum letter_status status,
                       const char *words, int64_t time)
{
    letter->status = status;
    letter->detail = arena_printf(plan->arena, "%s %s", words, date_text(plan, time));
}

void plan_decide(const struct plan *plan, struct letter *letter)
{
    const struct entry *snooze = ledger_snooze(plan->ledger, letter->user, plan->now);
    const struct entry *last = ledger_last_mail(plan->ledger, letter->role, letter->user);
    int64_t cool_down_s = plan->settings->cool_down_s;
    int64_t slack_s = cool_down_s >= DAY_S ? COOL_DOWN_SLACK_S : 0;
    bool is_cooling = last && cool_down_s && plan->now - last->time < cool_down_s - slack_s;
    bool is_old = last && cool_down_s && letter->last_start < last->time;

    letter->last_mail = last ? last->time : UNKNOWN;
    if (snooze) {
        set_status(plan, letter, STATUS_SNOOZED, "until", snooze->snooze_until);
    } else if ((is_cooling || is_old) && last->fate == FATE_UNKNOWN) {
        set_status(plan, letter, STATUS_UNKNOWN, "may have got the mail of", last->time);
    } else if (is_cooling) {
        set_status(plan, letter, STATUS_COOLING_DOWN, "until",
                   known_or(known_sum(last->time, cool_down_s), INT64_MAX));
    } else if (is_old) {
        set_status(plan, letter, STATUS_NOTHING_NEW, "since the mail of", last->time);
    } else if (plan->book && !letter->contact.address) {
        letter->status = STATUS_NO_ADDRESS;
        letter->detail = letter->contact.fault;
    }
}

struct letter *plan_add_letter(struct plan *plan, enum role role, const char *user)
{
    struct letter *letter = VECTOR_PUSH(plan->arena, plan->letters);

    *letter =
        (struct letter){.role = role, .user = user, .last_mail = UNKNOWN, .last_start = UNKNOWN};
    if (plan->book)
        letter->contact = address_book_find(plan->arena, plan->book, user);
    return letter;
}

/* EXPLAINERS has for each rule those that explain it, as bits. */
static void measure_overlap(const struct judged_person *person, const uint64_t *explainers,
                            struct overlap *overlap)
{
    PERSON_RUNS_EACH (run, person) {
        uint64_t rules = flagged_rules(run);

        RUN_HITS_EACH (hit, run) {
            overlap->flagged_s[hit->rule] += run->elapsed_s;
            overlap->explained_s[hit->rule] += rules & explainers[hit->rule] ? run->elapsed_s : 0;
        }
    }
}

static void find_explainers(const struct waste_policy *policy, uint64_t *explainers)
{
    for (size_t i = 0; i < policy->rules.count; i++) {
        for (size_t by = 0; by < policy->rules.count; by++) {
            if (text_in_list(policy->rules.items[by].explains, policy->rules.items[i].name))
                explainers[i] |= rule_bit((int)by);
        }
    }
}

static void add_findings(struct plan *plan, const struct map *by_user)
{
    const struct table *findings = plan->waste->findings;

    for (size_t row = 0; row < table_rows(findings); row++) {
        const struct overlap *overlap = map_get(by_user, table_text(findings, row, "user"));
        const char *name = table_text(findings, row, "rule");
        ptrdiff_t rule =
            waste_policy_rule(plan->waste->policy, name) - plan->waste->policy->rules.items;
        struct letter *letter = &plan->letters.items[overlap->letter];

        if (overlap->explained_s[rule] >= EXPLAINED_SHARE * overlap->flagged_s[rule])
            continue;
        *VECTOR_PUSH(plan->arena, letter->rows) = row;
        letter->rules =
            letter->rules ? arena_printf(plan->arena, "%s,%s", letter->rules, name) : name;
    }
}

void plan_users(struct plan *plan)
{
    const struct table *people = plan->waste->people;
    uint64_t explainers[MOST_RULES] = {0};
    struct map by_user = {0};

    find_explainers(plan->waste->policy, explainers);
    for (size_t row = 0; row < table_rows(people); row++) {
        struct letter *letter = plan_add_letter(plan, ROLE_USER, table_text(people, row, "user"));
        struct overlap *overlap = ARENA_NEW(plan->arena, struct overlap);

        letter->person = row;
        letter->last_start = table_integer(people, row, "last_start");
        plan_decide(plan, letter);
        overlap->letter = plan->letters.count - 1;
        *map_place(plan->arena, &by_user, letter->user) = overlap;
        measure_overlap(map_get(&plan->waste->people_by_user, letter->user), explainers, overlap);
    }
    add_findings(plan, &by_user);
}

/* A leader may be named in one place as a user and in another by address. */
static struct letter *letter_to_leader(struct plan *plan, size_t first_letter, const char *leader)
{
    struct letter *added = plan_add_letter(plan, ROLE_PI, leader);

    if (!added->contact.address && address_is_valid(leader))
        added->contact = (struct contact){.address = leader};
    for (struct letter *letter = plan->letters.items + first_letter; letter < added; letter++) {
        if (text_equal(letter->user, leader) ||
            (letter->contact.address && added->contact.address &&
             strcasecmp(letter->contact.address, added->contact.address) == 0)) {
            plan->letters.count--;
            return letter;
        }
    }
    return added;
}

/* A budget that ends soon is news whenever the cool-down allows, to the leaders of all who share
 * it. */
static void warn_leaders(struct plan *plan, size_t first_letter, const json_t *pis,
                         const struct budget *budget)
{
    text_list accounts = text_split(plan->arena, budget->accounts, ',');
    const char *sentence = budget_sentence(&plan->budgets, budget);

    VECTOR_EACH (account, accounts) {
        const json_t *leaders = json_object_get(pis, *account);

        for (size_t i = 0; i < json_array_size(leaders); i++) {
            struct letter *letter =
                letter_to_leader(plan, first_letter, json_string_value(json_array_get(leaders, i)));

            if (!letter->budgets.count ||
                letter->budgets.items[letter->budgets.count - 1] != sentence)
                *VECTOR_PUSH(plan->arena, letter->budgets) = sentence;
            letter->last_start = plan->now;
        }
    }
}

static void tell_leader(struct plan *plan, size_t first_letter, const char *leader, size_t row)
{
    struct letter *letter = letter_to_leader(plan, first_letter, leader);

    if (!letter->rows.count || letter->rows.items[letter->rows.count - 1] != row)
        *VECTOR_PUSH(plan->arena, letter->rows) = row;
    letter->last_start = MAX(letter->last_start, table_integer(plan->accounts, row, "last_start"));
}

int plan_pis(struct plan *plan, const json_t *pis, text_list *unled, struct error *err)
{
    size_t first_letter = plan->letters.count;
    struct map seen = {0};

    if (waste_accounts(plan->arena, plan->waste, &plan->accounts, err) < 0)
        return -1;
    for (size_t row = 0; row < table_rows(plan->accounts); row++) {
        const char *account = table_text(plan->accounts, row, "account");
        const json_t *leaders = json_object_get(pis, account);

        if (ledger_snooze(plan->ledger, table_text(plan->accounts, row, "user"), plan->now))
            continue;
        if (!json_array_size(leaders) && map_add(plan->arena, &seen, account))
            *VECTOR_PUSH(plan->arena, *unled) = account;
        for (size_t i = 0; i < json_array_size(leaders); i++)
            tell_leader(plan, first_letter, json_string_value(json_array_get(leaders, i)), row);
    }
    VECTOR_EACH (budget, plan->budgets.list) {
        if (budget_ends_soon(budget, plan->now))
            warn_leaders(plan, first_letter, pis, budget);
    }
    for (size_t i = first_letter; i < plan->letters.count; i++)
        plan_decide(plan, &plan->letters.items[i]);
    return 0;
}

void plan_finish(struct plan *plan)
{
    int64_t due = 0;

    VECTOR_EACH (letter, plan->letters) {
        if (letter->status == STATUS_DUE && ++due > plan->settings->max_mails)
            letter->status = STATUS_OVER_CAP;
    }
    if (plan->settings->staff_summary && plan_count(plan, STATUS_DUE))
        plan_add_letter(plan, ROLE_STAFF, "staff")->contact =
            (struct contact){.address = plan->settings->staff_address};
}

int64_t letter_jobs(const struct plan *plan, const struct letter *letter)
{
    if (letter->role == ROLE_USER)
        return table_integer(plan->waste->people, letter->person, "jobs");
    return letter->role == ROLE_HOLDER ? (int64_t)letter->rows.count : UNKNOWN;
}

size_t plan_count(const struct plan *plan, enum letter_status status)
{
    size_t count = 0;

    VECTOR_EACH (letter, plan->letters)
        count += letter->role != ROLE_STAFF && letter->status == status;
    return count;
}

const char *plan_describe(const struct plan *plan)
{
    static const enum letter_status order[STATUS_COUNT] = {
        STATUS_SENT,    STATUS_REHEARSED,    STATUS_REFUSED,     STATUS_FAILED,
        STATUS_UNKNOWN, STATUS_DUE,          STATUS_OVER_CAP,    STATUS_NO_ADDRESS,
        STATUS_SNOOZED, STATUS_COOLING_DOWN, STATUS_NOTHING_NEW,
    };
    text_list parts = {0};

    for (size_t i = 0; i < ARRAY_LEN(order); i++) {
        size_t count = plan_count(plan, order[i]);
        const char *joint = order[i] == STATUS_NO_ADDRESS || order[i] == STATUS_NOTHING_NEW
                                ? "with "
                            : order[i] == STATUS_UNKNOWN ? "with fate "
                                                         : "";

        if (count)
            *VECTOR_PUSH(plan->arena, parts) =
                arena_printf(plan->arena, "%s %s%s", count_format(plan->arena, (int64_t)count),
                             joint, status_names[order[i]]);
    }
    return text_join(plan->arena, &parts, ", ");
}
