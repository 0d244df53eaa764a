#include "replay/fair_share.h"

#include <math.h>

#define HALF_LIFE_S (7 * DAY_S)

struct member {
    int64_t cpus;
    double counted_to; /* the weight of the moment up to which its use is counted */
    double factor;
};

struct account {
    VECTOR(int32_t) members; /* as last ranked */
};

/* Rather than let old use fade, new use weighs more: twice as much after each half-life. */
struct fair_share {
    const struct setup *setup;
    int64_t epoch; /* the moment that weighs 1 */
    struct member *members;
    struct account *accounts;
    double *member_use, *account_use;
    int32_t *ranked_accounts;
};

struct fair_share *fair_share_create(struct arena *arena, const struct setup *setup, int64_t now)
{
    struct fair_share *shares = ARENA_NEW(arena, struct fair_share);
    size_t members = setup->member_accounts.count, accounts = (size_t)setup->accounts;

    *shares = (struct fair_share){setup,
                                  now,
                                  ARENA_ARRAY(arena, struct member, members),
                                  ARENA_ARRAY(arena, struct account, accounts),
                                  ARENA_ARRAY(arena, double, members),
                                  ARENA_ARRAY(arena, double, accounts),
                                  ARENA_ARRAY(arena, int32_t, accounts)};
    for (size_t i = 0; i < members; i++) {
        shares->members[i].factor = 1;
        *VECTOR_PUSH(arena, shares->accounts[setup->member_accounts.items[i]].members) = (int32_t)i;
    }
    for (size_t i = 0; i < accounts; i++)
        shares->ranked_accounts[i] = (int32_t)i;
    return shares;
}

/* Moves the epoch on before weights grow too large. */
static double weight_at(struct fair_share *shares, int64_t now)
{
    enum { MOST_HALF_LIVES = 64 };
    double half_lives = (double)(now - shares->epoch) / (double)HALF_LIFE_S, fading;

    if (half_lives < MOST_HALF_LIVES)
        return exp2(half_lives);
    fading = exp2(-half_lives);
    for (size_t i = 0; i < shares->setup->member_accounts.count; i++) {
        shares->member_use[i] *= fading;
        shares->members[i].counted_to *= fading;
    }
    shares->epoch = now;
    return 1;
}

static void count_use(struct fair_share *shares, size_t number, double weight)
{
    struct member *member = &shares->members[number];

    shares->member_use[number] += (double)member->cpus * (weight - member->counted_to);
    member->counted_to = weight;
}

void fair_share_hold(struct fair_share *shares, int32_t member, int64_t more, int64_t now)
{
    count_use(shares, (size_t)member, weight_at(shares, now));
    shares->members[member].cpus += more;
}

/* By insertion, as the order changes little from one ranking to the next. */
static void sort_by_use(int32_t *numbers, size_t count, const double *use)
{
    for (size_t i = 1; i < count; i++) {
        int32_t moved = numbers[i];
        size_t at = i;

        for (; at && use[numbers[at - 1]] > use[moved]; at--)
            numbers[at] = numbers[at - 1];
        numbers[at] = moved;
    }
}

void fair_share_rank(struct fair_share *shares, int64_t now)
{
    size_t members = shares->setup->member_accounts.count, passed = 0;
    size_t accounts = (size_t)shares->setup->accounts;
    double weight = weight_at(shares, now), factor = 1, last_account_use = 0, last_use = 0;

    for (size_t i = 0; i < accounts; i++)
        shares->account_use[i] = 0;
    for (size_t i = 0; i < members; i++) {
        count_use(shares, i, weight);
        shares->account_use[shares->setup->member_accounts.items[i]] += shares->member_use[i];
    }
    sort_by_use(shares->ranked_accounts, accounts, shares->account_use);
    for (size_t i = 0; i < accounts; i++) {
        struct account *account = &shares->accounts[shares->ranked_accounts[i]];
        double account_use = shares->account_use[shares->ranked_accounts[i]];

        sort_by_use(account->members.items, account->members.count, shares->member_use);
        VECTOR_EACH (member, account->members) {
            if (account_use != last_account_use || shares->member_use[*member] != last_use)
                factor = 1 - (double)passed / (double)members;
            last_account_use = account_use;
            last_use = shares->member_use[*member];
            shares->members[*member].factor = factor;
            passed++;
        }
    }
}

double fair_share_of(const struct fair_share *shares, int32_t member)
{
    return shares->members[member].factor;
}
