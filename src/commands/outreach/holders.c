#include "commands/outreach/holders.h"

#include "base/text.h"

/* A requeued job keeps its id and starts anew; an id that is used again comes much later. */
#define SAME_JOB_S (30 * DAY_S)

static bool was_told(const struct plan *plan, size_t row)
{
    const char *user = table_text(plan->idle, row, "user"), *id = table_text(plan->idle, row, "id");
    int64_t since = known_or(table_integer(plan->idle, row, "start_time"), plan->now) - SAME_JOB_S;

    VECTOR_EACH (item, plan->ledger->entries) {
        const struct entry *mail = *item;

        if (mail->time >= since && entry_went_out(mail) && text_equal(mail->user, user) &&
            text_in_list(mail->job_ids, id))
            return true;
    }
    return false;
}

static struct letter *letter_to(struct plan *plan, const char *user)
{
    VECTOR_EACH (letter, plan->letters) {
        if (text_equal(letter->user, user))
            return letter;
    }
    return plan_add_letter(plan, ROLE_HOLDER, user);
}

void plan_holders(struct plan *plan)
{
    for (size_t row = 0; row < table_rows(plan->idle); row++) {
        const char *user = table_text(plan->idle, row, "user");
        const char *id = table_text(plan->idle, row, "id");
        struct letter *letter = user ? letter_to(plan, user) : NULL;

        if (!letter || was_told(plan, row))
            continue;
        *VECTOR_PUSH(plan->arena, letter->rows) = row;
        letter->job_ids =
            letter->job_ids ? arena_printf(plan->arena, "%s,%s", letter->job_ids, id) : id;
    }
    VECTOR_EACH (letter, plan->letters) {
        letter->rules = "idle-now";
        letter->last_start = plan->now; /* the ids tell what is new, and not the dates */
        plan_decide(plan, letter);
        if (!letter->rows.count && letter->status != STATUS_UNKNOWN) {
            letter->status = STATUS_NOTHING_NEW;
            letter->detail = "each of their idle jobs has had its mail";
        }
    }
}
