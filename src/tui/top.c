/* The full-screen live view: its loop of keys, refreshes and pictures. */
#include "base/clock.h"
#include "request/filters.h"
#include "request/history_source.h"
#include "request/live_source.h"
#include "tui/board.h"
#include "tui/pace.h"

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

enum { RULES_LIFE_S = 900, SIGNAL_STATUS = 128 };
/* The age in the header counts seconds. */
#define REDRAW_S 1.0

struct session {
    struct task_pool tasks;
    struct board board;
    struct task *refresh; /* under way, or NULL */
    struct task *rules;   /* the last refresh that read the site's rules */
    struct pace pace;
    double last_key_s, last_call_s;
    struct error failure;
};

static void ask_if_due(struct session *session)
{
    double now_s = clock_elapsed_s();

    session->pace.idle_s = now_s - session->last_key_s;
    session->board.next_call_s = session->last_call_s + pace_pause_s(&session->pace);
    if (!session->refresh && (!session->board.data || now_s >= session->board.next_call_s)) {
        if (session->rules && now_s - session->rules->ended_s > RULES_LIFE_S)
            task_drop(&session->rules);
        session->refresh = task_refresh(&session->tasks, session->rules);
    }
    session->board.asking = session->refresh != NULL;
}

/* Fails only if there has been no good answer yet. */
static int take_answer(struct session *session, struct error *err)
{
    struct task *refresh = session->refresh;

    if (!refresh || !refresh->done)
        return 0;
    session->refresh = NULL;
    session->last_call_s = refresh->ended_s;
    session->pace.call_s = refresh->ended_s - refresh->began_s;
    session->pace.failures = refresh->doc ? 0 : session->pace.failures + 1;
    session->board.failure = refresh->doc ? NULL : session->failure.text;
    if (!refresh->doc) {
        session->failure = *err = refresh->err;
        task_drop(&refresh);
        return session->board.data ? 0 : -1;
    }
    if (!session->rules)
        session->rules = task_hold(refresh);
    board_show(&session->board, refresh);
    return 0;
}

/* False if one of them is the key to leave with. */
static bool take_keys(struct session *session)
{
    for (int key; (key = screen_key()) != SCREEN_NO_KEY;) {
        session->last_key_s = clock_elapsed_s();
        if (!board_press(&session->board, key))
            return false;
    }
    return true;
}

/* Returns an exit status, or -1. */
static int watch(struct session *session, struct error *err)
{
    while (!screen_stop_signal()) {
        if (take_answer(session, err) < 0)
            return -1;
        if (!take_keys(session))
            return 0;
        ask_if_due(session);
        board_draw(&session->board);
        tasks_sweep(&session->tasks);
        screen_wait(REDRAW_S);
    }
    return screen_stop_signal() == SIGINT ? 0 : SIGNAL_STATUS + screen_stop_signal();
}

static int run(struct request *request, struct error *err)
{
    struct session session = {
        .tasks = {request},
        .pace = {(double)args_integer(&request->args, "interval")},
        .last_key_s = clock_elapsed_s(),
    };
    struct filter filter;
    int status;

    if (session.pace.interval_s < PACE_SHORTEST_S)
        return error_usage(err, "--interval cannot be under %d s: polling bogs a scheduler down",
                           PACE_SHORTEST_S);
    if (request_filter(request, NULL, &filter, err) < 0 ||
        screen_open(args_switch(&request->args, "ascii"), &session.tasks.wake_fd, err) < 0)
        return -1;
    board_init(&session.board, &session.tasks, &filter);
    status = watch(&session, err);
    screen_close();
    board_free(&session.board);
    /* What a stuck task reads must not be freed under it. */
    if (!tasks_stop(&session.tasks))
        _exit(status);
    return status;
}

const struct command top_command = {
    .name = "top",
    .topic = TOPIC_NOW,
    .summary = "a full-screen live view of holders, GPUs and the queue",
    .description =
        "Shows who holds the GPUs, a map of the nodes with a mark for each GPU, and the queue. You "
        "can sort, search, open a user, a node or a job, and ask why a job waits; the keys are on "
        "the last line, and '?' lists them all.\n"
        "It asks the scheduler at most every 10 seconds, and less often the longer no key is "
        "pressed. When a call fails, it keeps the last good data and shows their age.",
    .params =
        (const struct param[]){
            {"interval", PARAM_DURATION, "TIME", .fallback = "10s",
             .help = "ask the scheduler at most this often; 10s or more"},
            {"ascii", PARAM_SWITCH, .help = "draw with plain ASCII"},
            {0},
        },
    .groups = PARAM_GROUPS(&filter_params, &live_params, &history_params),
    .examples = EXAMPLES({"top", "the whole cluster"},
                         {"top --partition gpu --interval 1m", "one partition, once a minute"}),
    .run = run,
};
