#include "unit.h"

#include "base/clock.h"
#include "base/text.h"
#include "web/query_limiter.h"
#include "web/reply_cache.h"
#include "web/url_parts.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>

/* "segment|segment ? name=value&name", or the error. */
static const char *parsed(const char *text)
{
    struct error err = {0};
    text_list options = {0};
    struct url_parts url;

    if (url_parts_parse(arena, text, &url, &err) < 0)
        return arena_strdup(arena, err.wrong_usage ? "refused" : err.text);
    VECTOR_EACH (option, url.options)
        *VECTOR_PUSH(arena, options) =
            option->value ? arena_printf(arena, "%s=%s", option->name, option->value)
                          : option->name;
    return arena_printf(arena, "%s ? %s", text_join(arena, &url.segments, "|"),
                        text_join(arena, &options, "&"));
}

TEST(targets_are_taken_apart_before_they_are_decoded)
{
    static const char *const cases[][2] = {
        {"/", " ? "},
        {"//a//b/", "a|b ? "},
        {"/job/27+0", "job|27+0 ? "},
        {"/who/a%2Fb%3fc?user=d%26e%3Df+g", "who|a/b?c ? user=d&e=f g"},
        {"/x?me&&all=&a=b=c?", "x ? me&all=&a=b=c?"},
        {"/%2541", "%41 ? "},
        {"/%C3%A9", "\xc3\xa9 ? "},
        {"", "refused"},
        {"who", "refused"},
        {"/%", "refused"},
        {"/%4", "refused"},
        {"/?a=%zz", "refused"},
        {"/?a%00=b", "refused"},
    };
    const char *many = "/?a";

    for (size_t i = 0; i < ARRAY_LEN(cases); i++)
        assert_string_equal(parsed(cases[i][0]), cases[i][1]);
    for (int count = 1; count < URL_MOST_OPTIONS; count++)
        many = arena_printf(arena, "%s&a", many);
    assert_string_not_equal(parsed(many), "refused");
    assert_string_equal(parsed(arena_printf(arena, "%s&a", many)), "refused");
}

TEST(one_user_gets_half_of_the_gate)
{
    struct query_limiter *limiter = limiter_create(arena, 4);
    struct arena *first = arena_create();

    assert_non_null(limiter_acquire(limiter, first, "ann", 0));
    assert_non_null(limiter_acquire(limiter, arena, "ann", 0));
    assert_null(limiter_acquire(limiter, arena, "ann", 0));
    assert_non_null(limiter_acquire(limiter, arena, "bob", 0));
    assert_non_null(limiter_acquire(limiter, arena, NULL, 0));
    assert_null(limiter_acquire(limiter, arena, "cyd", clock_elapsed_s() + 0.01));
    arena_destroy(first);
    assert_int_equal(limiter_interrupt_late(limiter), 3);
    limiter_close(limiter);
    assert_null(limiter_acquire(limiter, arena, "cyd", INFINITY));
}

struct asker {
    struct reply_cache *cache;
    const char *key;
    enum http_status status;
    atomic_int *replies_made;
    struct http_call call;
    bool got_its_reply;
};

static void make_reply(void *context)
{
    struct asker *asker = context;

    atomic_fetch_add(asker->replies_made, 1);
    reply_text(&asker->call, "text/plain", asker->key);
    asker->call.reply.status = asker->status;
}

static void *ask(void *context)
{
    struct asker *asker = context;

    asker->call = (struct http_call){.arena = arena_create()};
    reply_cache_answer(asker->cache, asker->key, &asker->call, make_reply, asker);
    asker->got_its_reply = text_equal(asker->call.reply.body, asker->key);
    arena_destroy(asker->call.arena);
    return NULL;
}

TEST(a_crowd_costs_one_reply_for_each_question)
{
    struct reply_cache *cache = reply_cache_create(arena, INFINITY);
    atomic_int made = 0;
    struct asker askers[32];
    pthread_t threads[ARRAY_LEN(askers)];

    for (size_t i = 0; i < ARRAY_LEN(askers); i++) {
        askers[i] = (struct asker){cache, i % 2 ? "odd" : "even", STATUS_OK, &made};
        assert_int_equal(pthread_create(&threads[i], NULL, ask, &askers[i]), 0);
    }
    for (size_t i = 0; i < ARRAY_LEN(askers); i++) {
        pthread_join(threads[i], NULL);
        assert_true(askers[i].got_its_reply);
    }
    assert_int_equal(made, 2);
}

TEST(failures_and_the_oldest_replies_are_not_kept)
{
    struct reply_cache *cache = reply_cache_create(arena, INFINITY);
    atomic_int made = 0;

    ask(&(struct asker){cache, "broken", STATUS_FAILED, &made});
    ask(&(struct asker){cache, "broken", STATUS_FAILED, &made});
    assert_int_equal(made, 2);
    for (int i = 0; i < 1000; i++)
        ask(&(struct asker){cache, arena_printf(arena, "%d", i), STATUS_OK, &made});
    ask(&(struct asker){cache, "999", STATUS_OK, &made});
    assert_int_equal(made, 1002);
    ask(&(struct asker){cache, "0", STATUS_OK, &made});
    assert_int_equal(made, 1003);
}

UNIT_MAIN(UNIT_TEST(targets_are_taken_apart_before_they_are_decoded),
          UNIT_TEST(one_user_gets_half_of_the_gate),
          UNIT_TEST(a_crowd_costs_one_reply_for_each_question),
          UNIT_TEST(failures_and_the_oldest_replies_are_not_kept))
