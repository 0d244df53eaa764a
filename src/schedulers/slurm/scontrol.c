#include "schedulers/slurm/scontrol.h"

#include "base/text.h"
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
