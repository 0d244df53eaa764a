#include "schedulers/slurm/scontrol.h"

#include "base/buffer.h"
#include "base/text.h"
#include "schedulers/slurm/sacctmgr.h"
#include "schedulers/slurm/values.h"

#include <string.h>

const char *scontrol_word(struct arena *arena, const char *record, const char *key)
{
    size_t length = strlen(key);

    for (const char *at = strstr(record, key); at; at = strstr(at + 1, key)) {
        if (at[length] == '=' && (at == record || at[-1] == ' ' || at[-1] == '\n')) {
            at += length + 1;
            return slurm_text(arena_strndup(arena, at, strcspn(at, " \r\n")));
        }
    }
    return NULL;
}

const char *scontrol_setting(struct arena *arena, const char *config, const char *key)
{
    for (const char *at = strstr(config, key); at; at = strstr(at + 1, key)) {
        const char *sign = at + strlen(key) + strspn(at + strlen(key), " ");

        if ((at == config || at[-1] == '\n') && *sign++ == '=')
            return slurm_text(text_trim(arena_strndup(arena, sign, strcspn(sign, "\n"))));
    }
    return NULL;
}

/* "cpu=N(16),node=4(2)" becomes "cpu=16,node=2". */
static const char *used_resources(struct arena *arena, const char *figures)
{
    text_list items = text_split(arena, figures, ',');
    struct buffer used = {0};

    VECTOR_EACH (item, items) {
        const char *amount = strchr(*item, '(');

        if (!amount)
            continue;
        amount++;
        buffer_separate(&used, ",");
        buffer_printf(&used, "%.*s=%.*s", (int)strcspn(*item, "="), *item,
                      (int)strcspn(amount, ")"), amount);
    }
    return buffer_finish(&used, arena);
}

static int64_t used_count(const char *figure)
{
    const char *amount = figure ? strchr(figure, '(') : NULL;
    int64_t count = UNKNOWN;

    if (amount)
        digits_scan(&(const char *){amount + 1}, &count);
    return count;
}

struct allowance scontrol_group_use(struct arena *arena, const char *line)
{
    struct allowance use = ALLOWANCE_NONE;

    sacctmgr_parse_caps(arena, used_resources(arena, scontrol_word(arena, line, "GrpTRES")), &use);
    use.jobs = used_count(scontrol_word(arena, line, "GrpJobs"));
    use.submitted = used_count(scontrol_word(arena, line, "GrpSubmitJobs"));
    return use;
}

void scontrol_read_reservations(struct arena *arena, const char *text, struct snapshot *snapshot)
{
    text_list lines = text_split(arena, text, '\n');

    VECTOR_EACH (line, lines) {
        struct reservation reservation = {
            .name = scontrol_word(arena, *line, "ReservationName"),
            .node_list = scontrol_word(arena, *line, "Nodes"),
            .users = scontrol_word(arena, *line, "Users"),
            .accounts = scontrol_word(arena, *line, "Accounts"),
            .flags = scontrol_word(arena, *line, "Flags"),
            .active = text_equal(scontrol_word(arena, *line, "State"), "ACTIVE"),
            .start_time = UNKNOWN,
            .end_time = UNKNOWN,
        };

        slurm_time(scontrol_word(arena, *line, "StartTime"), &reservation.start_time);
        slurm_time(scontrol_word(arena, *line, "EndTime"), &reservation.end_time);
        if (reservation.name)
            *VECTOR_PUSH(arena, snapshot->reservations) = reservation;
    }
}
