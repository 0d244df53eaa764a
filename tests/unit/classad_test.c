#include "unit.h"

#include "base/buffer.h"
#include "schedulers/condor/classad_reader.h"

#include <string.h>

static classad_list parse(const char *text)
{
    classad_list ads = {0};
    struct error err;

    if (classads_parse(arena, text, strlen(text), &ads, &err) < 0)
        fail_msg("%s", err.text);
    return ads;
}

static void assert_refused(const char *text, const char *message)
{
    classad_list ads = {0};
    struct error err;

    assert_int_equal(classads_parse(arena, text, strlen(text), &ads, &err), -1);
    if (!strstr(err.text, message))
        fail_msg("expected '%s' in '%s'", message, err.text);
}

TEST(both_forms_give_the_same_values)
{
    static const char *const forms[] = {
        "\n-- Schedd: head : <127.0.0.1:9618>\nOwner = \"a \\\"b\\\" \xC3\xA9\"\r\nCpus = 16.0\n"
        "Held = TRUE\nGone = undefined\nEnd = 0\nWish = \"x\" == Name\nDir = \"C:\\tmp\\\"\n"
        "Gpu = [ Name = \"A; 100\"; Mb = 81920 ]\nFree = { a,\"b\" }\n\nOwner = \"next\"\n",
        "[\n{\"Owner\": \"a \\\"b\\\" \\u00e9\", \"Cpus\": 16.0, \"Held\": true, \"Gone\": null,\n"
        "\"End\": 0, \"Wish\": \"\\/Expr(\\\"x\\\" == Name)\\/\", \"Dir\": \"C:\\\\tmp\\\\\",\n"
        "\"Gpu\": {\"Name\": \"A; 100\", \"Mb\": 81920}, \"Free\": [\"\\/Expr(a)\\/\", \"b\"]}\n]\n"
        "[{\"Owner\": \"next\"}]",
    };

    for (size_t i = 0; i < ARRAY_LEN(forms); i++) {
        classad_list ads = parse(forms[i]);
        const struct classad *ad = ads.items;

        assert_int_equal(ads.count, 2);
        assert_string_equal(classad_text(ad, "OWNER"), "a \"b\" \xC3\xA9");
        assert_int_equal(classad_integer(ad, "cpus"), 16);
        assert_true(classad_is_true(ad, "Held"));
        assert_null(classad_get(ad, "Gone"));
        assert_false(known(classad_time(ad, "End")));
        assert_null(classad_text(ad, "Wish"));
        assert_string_equal(classad_expression(ad, "Wish"), "\"x\" == Name");
        assert_string_equal(classad_text(ad, "Dir"), "C:\\tmp\\");
        assert_string_equal(classad_text(classad_get(ad, "Gpu"), "Name"), "A; 100");
        assert_int_equal(classad_integer(classad_get(ad, "Gpu"), "Mb"), 81920);
        assert_int_equal(classad_get(ad, "Free")->members.count, 2);
        assert_string_equal(classad_text(ad + 1, "Owner"), "next");
    }
    assert_int_equal(parse("").count + parse("[\n]\n").count, 0);
}

TEST(damage_is_refused_with_its_line)
{
    struct buffer deep = {0};

    assert_refused("A = 1\nB = \"cut", "line 2: a string is cut off");
    assert_refused("A = 1\nB = (1 +", "line 2: an expression is cut off");
    assert_refused("A = 1\nnonsense\n", "line 2: expected 'Name = value'");
    assert_refused("[\n{\"A\": 1},\n{\"A\":", "line 3: the ad is cut off");
    assert_refused("[\n{\"A\": 1}\n", "the list of ads is cut off");
    assert_refused("[{\"A\": 1,\n\"B\": oops}]", "line 2: not JSON");
    buffer_add_text(&deep, "A = ");
    for (int i = 0; i < 100000; i++)
        buffer_add_char(&deep, '{');
    assert_refused(buffer_finish(&deep, arena), "nested too deeply");
}

TEST(a_stream_goes_on_after_a_bad_ad_and_across_its_chunks)
{
    enum { ADS = 20000, BAD = 7 };
    struct buffer text = {0};
    struct classad_reader *reader;
    int64_t sum = 0, refused = 0;
    struct classad ad;
    struct error err;
    FILE *stream;

    for (int i = 1; i <= ADS; i++)
        buffer_printf(&text, "Id = %d\n%s*** Offset = 0\n", i, i == BAD ? "oops\nMore = 1\n" : "");
    stream = fmemopen(text.data, text.length, "r");
    reader = classad_reader_open(arena, stream);
    for (int more; (more = classad_next(reader, arena, &ad, &err));) {
        refused += more < 0;
        if (more < 0)
            assert_string_equal(classad_reader_text(reader), "Id = 7\noops\nMore = 1");
        sum += more > 0 ? classad_integer(&ad, "Id") : 0;
    }
    fclose(stream);
    buffer_free(&text);
    assert_int_equal(refused, 1);
    assert_int_equal(sum, (int64_t)ADS * (ADS + 1) / 2 - BAD);
}

UNIT_MAIN(UNIT_TEST(both_forms_give_the_same_values), UNIT_TEST(damage_is_refused_with_its_line),
          UNIT_TEST(a_stream_goes_on_after_a_bad_ad_and_across_its_chunks))
