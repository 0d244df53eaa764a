#include "unit.h"

#include "base/json.h"
#include "commands/outreach/template.h"
#include "import/address_book.h"
#include "schedulers/job_option.h"

#include <string.h>

#define NAMES "name,empty,jobs.id,jobs.name"

TEST(an_address_is_one_plain_mailbox)
{
    static const char *const valid[] = {"a@b", "o'neil+hpc@cs.example.org", "A.B-c_d@x-y.example"};
    static const char *const invalid[] = {
        "",         "a",     "@b",    "a@",     "a@b@c",  "a@b, c@d", "a b@c",
        "a@b\nBcc", "a@b\r", "-oQ@b", "|run@b", "/etc@b", "a%b@c",    "<a@b>",
        "a..b@c",   "a.@b",  "a@.b",  "a@b.",   "é@b",    "a@b;c",    "\"a\"@b",
    };

    for (size_t i = 0; i < ARRAY_LEN(valid); i++)
        assert_true(address_is_valid(valid[i]));
    for (size_t i = 0; i < ARRAY_LEN(invalid); i++) {
        if (address_is_valid(invalid[i]))
            fail_msg("'%s' passes for an address", invalid[i]);
    }
}

TEST(templates_fill_values_parts_and_lists)
{
    static const char json[] = "{\"name\": \"<A> {{name}}\", \"empty\": \"\", \"jobs\": "
                               "[{\"id\": \"1\", \"name\": \"\"}, {\"id\": \"2\"}]}";
    static const struct {
        const char *text, *filled;
        bool as_html;
    } cases[] = {
        {"Hi {{ name }}.", "Hi <A> {{name}}.", false},
        {"<b>{{name}}</b>", "<b>&lt;A&gt; {{name}}</b>", true},
        {"{{#empty}}a{{/empty}}{{^empty}}b{{/empty}}{{^jobs}}c{{/jobs}}", "b", false},
        {"{{#jobs}}\n{{id}}:{{name}}\n{{/jobs}}\nend", "1:\n2:<A> {{name}}\nend", false},
    };
    const struct template *template;
    struct error err;
    json_t *values;

    assert_int_equal(json_parse(arena, json, strlen(json), &values, &err), 0);
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        assert_int_equal(template_parse(arena, cases[i].text, NAMES, &template, &err), 0);
        assert_string_equal(template_fill(arena, template, values, cases[i].as_html),
                            cases[i].filled);
    }
}

TEST(a_faulty_template_names_its_line)
{
    static const char *const cases[][2] = {
        {"a\n{{nmae}}", "line 2: there is no value 'nmae' here; did you mean 'name'?"},
        {"{{#empty}}{{id}}{{/empty}}", "line 1: there is no value 'id' here"},
        {"{{jobs}}", "line 1: 'jobs' is a list: write {{#jobs}}...{{/jobs}}"},
        {"\n\n{{name", "line 3: '{{' is never closed"},
        {"{{", "line 1: '{{' is never closed"},
        {"{{}}", "line 1: there is no value '' here"},
        {"{{#jobs}}{{/name}}", "line 1: {{/name}} closes no part of that name"},
        {"{{#jobs}}", "the part 'jobs' is never closed"},
    };
    const struct template *template;
    struct error err;

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        assert_int_equal(template_parse(arena, cases[i][0], NAMES, &template, &err), -1);
        assert_string_equal(err.text, cases[i][1]);
    }
}

TEST(options_are_in_the_schedulers_own_words)
{
    assert_string_equal(job_option_text(arena, "slurm", SETTING_MEMORY, 12 * GIB, NULL),
                        "--mem=12G");
    assert_null(job_option_text(arena, NULL, SETTING_MEMORY, 12 * GIB, NULL));
    assert_string_equal(job_option_text(arena, "spur", SETTING_GPU_TYPE, 2, "l4"), "--gpus=l4:2");
    assert_string_equal(job_option_text(arena, "condor", SETTING_CORES, 1, NULL),
                        "request_cpus = 1");
    assert_null(job_option_text(arena, "determined", SETTING_MEMORY, 12, NULL));
    assert_null(job_option_text(arena, "slurm", SETTING_GPU_TYPE, 1, NULL));
}

UNIT_MAIN(UNIT_TEST(an_address_is_one_plain_mailbox),
          UNIT_TEST(templates_fill_values_parts_and_lists),
          UNIT_TEST(a_faulty_template_names_its_line),
          UNIT_TEST(options_are_in_the_schedulers_own_words))
