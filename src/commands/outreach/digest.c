#include "commands/outreach/digest.h"

#include "assess/waste/tables.h"
#include "base/clock.h"
#include "base/json.h"
#include "base/process.h"
#include "base/text.h"
#include "base/utf8.h"

#include <string.h>

enum { LATEST_JOBS = 5, LONGEST_JOB_NAME = 24 };

void writer_open(const struct plan *plan, const struct mail_templates *templates,
                 struct writer *writer)
{
    *writer = (struct writer){.plan = plan, .templates = templates};
    if (plan->idle)
        return;
    writer->latest_jobs = waste_jobs(plan->arena, plan->waste, LATEST_JOBS);
    for (size_t row = table_rows(writer->latest_jobs); row--;) {
        void **place = map_place(plan->arena, &writer->first_job,
                                 table_text(writer->latest_jobs, row, "user"));

        *place = *place ? *place : ARENA_NEW(plan->arena, size_t);
        *(size_t *)*place = row;
    }
}

/* Every value is one harmless line. A missing one is set too, so that it hides an outer one. */
static void set(struct arena *arena, json_t *values, const char *name, const char *text)
{
    json_object_set_new(values, name, json_string(text ? utf8_clean(arena, text) : ""));
}

static json_t *add_item(json_t *values, const char *list)
{
    json_t *item = json_object();

    if (!json_object_get(values, list))
        json_object_set_new(values, list, json_array());
    json_array_append_new(json_object_get(values, list), item);
    return item;
}

static const char *kinds_text(struct arena *arena, int64_t jobs, int64_t batch, int64_t interactive)
{
    int64_t others = jobs - batch - interactive;

    if (others == jobs)
        return NULL;
    return arena_printf(
        arena, "%s batch, %s interactive%s", count_format(arena, batch),
        count_format(arena, interactive),
        others > 0 ? arena_printf(arena, ", %s not recorded", count_format(arena, others)) : "");
}

static void set_sums(struct arena *arena, json_t *values, const struct table *table, size_t row)
{
    static const char *const hours[] = {"gpu_hours", "cpu_hours", "wasted_gpu_hours",
                                        "wasted_cpu_hours", "contended_gpu_hours"};
    int64_t jobs = table_integer(table, row, "jobs"),
            batch = table_integer(table, row, "batch_jobs");
    int64_t interactive = table_integer(table, row, "interactive_jobs");

    set(arena, values, "jobs", count_of(arena, jobs, "job"));
    set(arena, values, "batch_jobs", count_format(arena, batch));
    set(arena, values, "interactive_jobs", count_format(arena, interactive));
    set(arena, values, "kinds", kinds_text(arena, jobs, batch, interactive));
    for (size_t i = 0; i < ARRAY_LEN(hours); i++) {
        double figure = table_real(table, row, hours[i]);

        set(arena, values, hours[i],
            figure >= 0.05 ? real_format(arena, figure, figure < 100) : NULL);
    }
}

static void set_harm(struct arena *arena, json_t *values, const struct table *table, size_t row)
{
    int64_t people = table_integer(table, row, "people_waiting");

    set(arena, values, "people_waiting",
        people > 0 ? arena_printf(arena, "%s other %s", count_format(arena, people),
                                  people == 1 ? "person" : "people")
                   : NULL);
}

static void add_finding(const struct plan *plan, json_t *values, size_t row)
{
    const struct table *findings = plan->waste->findings;
    const struct rule *rule =
        waste_policy_rule(plan->waste->policy, table_text(findings, row, "rule"));
    bool is_mean = strstr(rule->evidence, "{}") && table_integer(findings, row, "jobs") > 1;
    json_t *item = add_item(values, "findings");

    set_sums(plan->arena, item, findings, row);
    set_harm(plan->arena, item, findings, row);
    set(plan->arena, item, "rule", rule->name);
    set(plan->arena, item, "title", rule->title);
    set(plan->arena, item, "advice", rule->advice);
    set(plan->arena, item, "evidence",
        arena_printf(plan->arena, "%s%s", table_text(findings, row, "evidence"),
                     is_mean ? " on average" : ""));
    set(plan->arena, item, "option", table_text(findings, row, "option"));
}

/* TITLE says which finding the job belongs to, in a letter that has several. */
static void add_job(struct arena *arena, json_t *values, const struct table *jobs, size_t row,
                    const char *title)
{
    const char *name = utf8_clean(arena, table_text(jobs, row, "name"));
    const char *type = table_text(jobs, row, "gpu_type"), *id = table_text(jobs, row, "id");
    const char *start = time_format(arena, table_integer(jobs, row, "start_time"));
    const char *elapsed = duration_format(arena, table_integer(jobs, row, "elapsed_s"));
    int64_t gpus = table_integer(jobs, row, "gpus");
    json_t *item = add_item(values, "latest");

    name = name ? utf8_shorten(arena, name, LONGEST_JOB_NAME, false) : "";
    set(arena, item, "id", id);

    set(arena, item, "name", name);
    set(arena, item, "start", start);
    set(arena, item, "elapsed", elapsed);
    set(arena, item, "gpus",
        gpus <= 0 ? NULL
        : type    ? arena_printf(arena, "%s x %s", count_format(arena, gpus), type)
                  : count_of(arena, gpus, "GPU"));
    set(arena, item, "kind", table_text(jobs, row, "kind"));
    set(arena, item, "evidence", table_text(jobs, row, "evidence"));
    set(arena, item, "option", table_text(jobs, row, "option"));
    set(arena, item, "line",
        text_trim(arena_printf(arena, "%-11s %s  %-8s %-12s %s%s", id, start, elapsed,
                               json_text_at(item, "gpus"), name,
                               title ? arena_printf(arena, " (%s)", title) : "")));
}

/* Only jobs of the rules that the letter tells of. One that several flag is listed once, under the
 * most specific. */
static void add_latest(const struct writer *writer, json_t *values, const struct letter *letter)
{
    const struct table *jobs = writer->latest_jobs;
    const size_t *first = map_get(&writer->first_job, letter->user);
    size_t listed = 0, last = 0;

    for (size_t row = *first; listed < LATEST_JOBS && row < table_rows(jobs) &&
                              text_equal(table_text(jobs, row, "user"), letter->user);
         row++) {
        const struct rule *rule =
            waste_policy_rule(writer->plan->waste->policy, table_text(jobs, row, "rule"));

        if (!text_in_list(letter->rules, rule->name) ||
            (listed && text_equal(table_text(jobs, row, "id"), table_text(jobs, last, "id")) &&
             table_integer(jobs, row, "start_time") == table_integer(jobs, last, "start_time")))
            continue;
        add_job(writer->plan->arena, values, jobs, row,
                letter->rows.count > 1 ? rule->title : NULL);
        last = row;
        listed++;
    }
}

static const char *time_option(struct arena *arena, const char *name, int64_t time)
{
    if (!known(time))
        return "";
    return arena_printf(
        arena, " --%s %s", name,
        text_replace(arena, time_format_as(arena, time, "%Y-%m-%dT%H:%M:%S"), "T00:00:00", ""));
}

/* Gives its reader the very jobs that the mail counts, on whichever day they run it. */
static const char *listing_command(const struct plan *plan)
{
    const struct window *window = &plan->waste->history->window;
    const struct filter *filter = &plan->waste->history->filter;
    const char *const filters[][2] = {
        {"account", filter->account}, {"partition", filter->partition},
        {"qos", filter->qos},         {"gpu-type", filter->gpu_type},
        {"state", filter->state},     {"cluster", filter->cluster}};
    struct arena *arena = plan->arena;
    const char *command = arena_printf(
        arena, "muster waste --me%s%s",
        known(window->until) ? time_option(arena, "since", known_or(window->since, 0)) : " --all",
        time_option(arena, "until", window->until));

    for (size_t i = 0; i < ARRAY_LEN(filters); i++) {
        if (filters[i][1])
            command = arena_printf(arena, "%s --%s %s", command, filters[i][0],
                                   shell_quote(arena, filters[i][1]));
    }
    return arena_printf(arena, "%s%s --table jobs", command, plan->settings->rule_options);
}

static void describe_user(const struct writer *writer, json_t *values, const struct letter *letter)
{
    const struct plan *plan = writer->plan;

    set_sums(plan->arena, values, plan->waste->people, letter->person);
    set_harm(plan->arena, values, plan->waste->people, letter->person);
    set(plan->arena, values, "command", listing_command(plan));
    VECTOR_EACH (row, letter->rows)
        add_finding(plan, values, *row);
    add_latest(writer, values, letter);
}

/* Without those that a more specific rule among them explains. */
static const char *rule_titles(const struct plan *plan, int64_t rules)
{
    const char *explained = "";
    text_list titles = {0};

    VECTOR_EACH (rule, plan->waste->policy->rules) {
        if (!(rules & ((int64_t)1 << (rule - plan->waste->policy->rules.items))))
            continue;
        if (!text_in_list(explained, rule->name))
            *VECTOR_PUSH(plan->arena, titles) = rule->title;
        if (rule->explains)
            explained = arena_printf(plan->arena, "%s,%s", rule->explains, explained);
    }
    return text_join(plan->arena, &titles, "; ");
}

static void describe_group(const struct plan *plan, json_t *values, const struct letter *letter)
{
    text_list accounts = {0};
    struct map seen = {0};

    VECTOR_EACH (row, letter->rows) {
        const char *account = table_text(plan->accounts, *row, "account");
        json_t *item = add_item(values, "people");

        if (map_add(plan->arena, &seen, account))
            *VECTOR_PUSH(plan->arena, accounts) = account;
        set_sums(plan->arena, item, plan->accounts, *row);
        set(plan->arena, item, "user", table_text(plan->accounts, *row, "user"));
        set(plan->arena, item, "account", account);
        set(plan->arena, item, "titles",
            rule_titles(plan, table_integer(plan->accounts, *row, "rules")));
    }
    VECTOR_EACH (sentence, letter->budgets)
        set(plan->arena, add_item(values, "budgets"), "outlook", *sentence);
    set(plan->arena, values, "accounts", text_join(plan->arena, &accounts, ", "));
}

static void add_idle_job(struct arena *arena, json_t *item, const struct table *idle, size_t row)
{
    const char *name = table_text(idle, row, "name");
    int64_t gpus = table_integer(idle, row, "gpus"),
            idle_gpus = table_integer(idle, row, "idle_gpus");
    int64_t people = table_integer(idle, row, "people_waiting");

    set(arena, item, "id", table_text(idle, row, "id"));
    set(arena, item, "job_name",
        name ? utf8_shorten(arena, utf8_clean(arena, name), LONGEST_JOB_NAME, true) : NULL);
    set(arena, item, "gpus",
        idle_gpus == gpus ? count_of(arena, gpus, "GPU")
                          : arena_printf(arena, "%s of %s", count_format(arena, idle_gpus),
                                         count_of(arena, gpus, "GPU")));
    set(arena, item, "idle_for", duration_format(arena, table_integer(idle, row, "idle_s")));
    set(arena, item, "since",
        time_format_as(arena, table_integer(idle, row, "idle_since"), "%-d %B at %H:%M %Z"));
    set(arena, item, "people_waiting",
        people > 1 ? arena_printf(arena, "%s people are", count_format(arena, people))
        : people   ? "1 person is"
                   : NULL);
}

static void describe_holder(const struct plan *plan, json_t *values, const struct letter *letter)
{
    struct arena *arena = plan->arena;
    const char *command = "muster job";

    VECTOR_EACH (row, letter->rows) {
        add_idle_job(arena, add_item(values, "idle"), plan->idle, *row);
        if (row < letter->rows.items + LATEST_JOBS)
            command = arena_printf(arena, "%s %s", command,
                                   shell_quote(arena, table_text(plan->idle, *row, "id")));
    }
    set(arena, values, "jobs", count_of(arena, (int64_t)letter->rows.count, "running job"));
    set(arena, values, "command", command);
}

static void describe_run(const struct plan *plan, json_t *values)
{
    set(plan->arena, values, "outcome", plan_describe(plan));
    VECTOR_EACH (letter, plan->letters) {
        json_t *item = letter->role == ROLE_STAFF ? NULL : add_item(values, "people");

        if (!item)
            continue;
        if (letter->role == ROLE_USER)
            set_sums(plan->arena, item, plan->waste->people, letter->person);
        set(plan->arena, item, "user", letter->user);
        set(plan->arena, item, "rules", letter->role == ROLE_PI ? "summary as PI" : letter->rules);
        set(plan->arena, item, "status", status_names[letter->status]);
        set(plan->arena, item, "detail", letter->detail);
    }
}

static const char *period_text(struct arena *arena, const struct window *window)
{
    const char *last = time_format_as(arena, known_sum(window->until, -1), "%-d %B %Y");

    if (known(window->since))
        return arena_printf(arena, "from %s to %s",
                            time_format_as(arena, window->since, "%-d %B %Y"), last);
    return known(window->until) ? arena_printf(arena, "up to %s", last) : "in our records";
}

static json_t *common_values(const struct plan *plan, const struct letter *letter)
{
    const struct contact *contact = &letter->contact;
    json_t *values = json_keep(plan->arena, json_object());

    set(plan->arena, values, "user", letter->user);
    set(plan->arena, values, "name",
        contact->first_name  ? contact->first_name
        : contact->full_name ? contact->full_name
                             : letter->user);
    set(plan->arena, values, "cluster", plan->settings->cluster);
    set(plan->arena, values, "period",
        plan->idle ? time_format_as(plan->arena, plan->now, "on %-d %B %Y at %H:%M")
                   : period_text(plan->arena, &plan->waste->history->window));
    set(plan->arena, values, "help_url", plan->settings->help_url);
    json_object_set_new(
        values, "signature",
        json_string(text_trim(arena_strdup(plan->arena, plan->settings->signature))));
    return values;
}

struct message writer_write(const struct writer *writer, const struct letter *letter)
{
    const struct plan *plan = writer->plan;
    const struct outreach_settings *settings = plan->settings;
    json_t *values = common_values(plan, letter);
    enum form form = text_equal(settings->style, "short") ? FORM_SHORT : FORM_FULL;
    struct message message = {
        .from = settings->sender,
        .from_name = settings->sender_name,
        .to = letter->contact.address,
        .to_name = letter->contact.full_name,
        .reply_to = settings->reply_to,
        .id = message_new_id(plan->arena, settings->sender, plan->now),
        .time = plan->now,
    };

    if (letter->role == ROLE_USER) {
        describe_user(writer, values, letter);
    } else if (letter->role == ROLE_HOLDER) {
        form = FORM_IDLE;
        describe_holder(plan, values, letter);
    } else if (letter->role == ROLE_PI) {
        form = letter->rows.count ? FORM_PI : FORM_BUDGET;
        describe_group(plan, values, letter);
    } else {
        form = FORM_STAFF;
        describe_run(plan, values);
    }
    mail_templates_fill(plan->arena, writer->templates, form, values, &message);
    return message;
}
