#include "unit.h"

#include "query/history.h"
#include "request/command.h"

extern const struct command plot_command;

/* The demo's jobs are heron's, in the account vision. */
static int plot_as(const char *user, const char *account, struct error *err)
{
    struct scope scope = {user, {&account, 1}};
    struct document *doc;
    struct request request;

    request_init(&request, arena, &plot_command);
    request.config = ARENA_NEW(arena, struct config);
    request.demo_store = "unused";
    request.scope = &scope;
    assert_int_equal(args_add(&request.args, args_find(&request.args, "jobid"), "900001", err), 0);
    return request_answer(&request, &doc, err);
}

TEST(a_viewer_gets_only_their_own_jobs_and_those_of_their_accounts)
{
    struct error err = {0};

    assert_int_equal(plot_as("heron", "nlp", &err), 0);
    assert_int_equal(plot_as("otter", "vision", &err), 0);
    assert_int_equal(plot_as("raven", "nlp", &err), -1);
    assert_memory_equal(err.text, "EAR has no job 900001:", 22);
}

UNIT_MAIN(UNIT_TEST(a_viewer_gets_only_their_own_jobs_and_those_of_their_accounts))
