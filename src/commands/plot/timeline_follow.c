/* plot --follow. */
#include "base/clock.h"
#include "base/text.h"
#include "commands/plot/timelines.h"
#include "request/output.h"

#include <math.h>
#include <unistd.h>

/* A folder is cheap to read, and the scheduler is not. */
enum { FOLDER_PAUSE_S = 1, SCHEDULER_PAUSE_S = 10 };

#define CLEAR_SCREEN "\033[H\033[2J"

struct follower {
    const struct request *request;
    bool draws, clears;
    double drawn_time; /* of the newest sample on the screen */
    bool has_waited;
};

static double newest_time(const struct timelines *timelines)
{
    double time = 0;

    VECTOR_EACH (job, timelines->jobs)
        time = fmax(time, job->samples.last_time);
    return time;
}

/* Returns 1 while there is more to come. */
static int draw_frame(struct follower *follower, struct arena *arena, struct error *err)
{
    struct request request = *follower->request;
    struct timelines timelines = {&request};

    request.arena = request.args.arena = arena;
    request.now = clock_now();
    timelines.doc = document_create(arena, "plot", request.now);
    if (timelines_load(&timelines, err) < 0)
        return -1;
    if (!timelines.goes_on || request.demo_store)
        return 0;
    if (!timelines.jobs.count && !follower->has_waited)
        output_message(arena, "Waiting for samples: ", text_join(arena, &timelines.missing, "; "));
    follower->has_waited = true;
    if (!follower->draws || newest_time(&timelines) <= follower->drawn_time)
        return 1;
    follower->drawn_time = newest_time(&timelines);
    if (follower->clears)
        fputs(CLEAR_SCREEN, stdout);
    return timelines_show(&timelines, err) < 0 ||
                   output_document(&request.args, timelines.doc, err) < 0
               ? -1
               : 1;
}

int timelines_follow(struct request *request, struct error *err)
{
    const struct args *args = &request->args;
    bool to_file = args_given(args, "output") && !text_equal(args_text(args, "output"), "-");
    struct follower follower = {request};
    const struct renderer *renderer;
    int rc;

    if (output_renderer(args, &renderer, err) < 0)
        return -1;
    /* A program that reads JSON or CSV wants one answer. */
    follower.draws = (to_file || renderer == &terminal_renderer) && !args_given(args, "table");
    follower.clears = follower.draws && !to_file && isatty(STDOUT_FILENO);
    do {
        struct arena *arena = arena_create();

        rc = draw_frame(&follower, arena, err);
        arena_destroy(arena);
        if (rc > 0)
            sleep(args_given(args, "csv") ? FOLDER_PAUSE_S : SCHEDULER_PAUSE_S);
    } while (rc > 0);
    if (rc == 0 && follower.clears && follower.drawn_time > 0)
        fputs(CLEAR_SCREEN, stdout);
    request->now = clock_now();
    return rc;
}
