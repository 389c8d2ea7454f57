/* `siteprof digest`: what needs attention, as a short text for a weekly mail. */
#include <stdlib.h>
#include <string.h>

#include "analysis/report/column.h"
#include "cli/cli.h"
#include "cli/commands.h"
#include "cli/questions/asking.h"
#include "cli/questions/cells.h"
#include "common/site/answer.h"
#include "common/site/config.h"

#define ITEMS_SHOWN 5
#define ITEM_INDENT 4
#define NAME_COLUMNS 40
#define WEEK_DAYS 7
#define NODE_DAYS 90
#define NODE_SLOW_RATIO 1.1
#define DAY_S (24 * 3600L)

struct digest_request {
    struct asking asking;
    bool if_any;
};

struct digest {
    const struct asking *asking;
    const char *user; /* whom it is for, or NULL for staff */
    json_t *overview;
    json_t *regressions;
    json_t *nodes;
    json_t *advice;
};

/* One of the digest's lists. */
struct part {
    const char *title;
    const char *command; /* that has the rest */
    const json_t *rows;
    struct phrase (*describe)(const struct digest *digest, const json_t *row);
};

static struct phrase name_at(const json_t *row, const char *key)
{
    return phrase_cut(answer_text(row, key), NAME_COLUMNS);
}

static struct phrase hours_at(const json_t *row, const char *key)
{
    return phrase("%s core-hours", cell_amount(answer_figure(row, key)).text);
}

/* Staff see when a regression began and what changed then, also by other users' runs. */
static struct phrase describe_regression(const struct digest *digest, const json_t *row)
{
    bool is_new = answer_flag(row, "new");
    struct phrase text = phrase(
        "%s%s on %s is %.0f%% slower", is_new ? "New: " : "", name_at(row, "program").text,
        phrase_count(answer_count(row, "ranks"), "rank").text, answer_figure(row, "change_pct"));

    if (!digest->user)
        phrase_add(&text, " since %s", day_of(row).text);
    if (!digest->user && *answer_text(row, "function"))
        phrase_add(&text, ", mostly in %s", name_at(row, "function").text);
    phrase_add(&text, ". That has cost %s.", hours_at(row, "extra_core_hours").text);
    if (!digest->user && *answer_text(row, "cause"))
        phrase_add(&text, " Suspect: %s.", name_at(row, "cause").text);
    phrase_add(&text, " (id %lld)", answer_count(row, "id"));
    return text;
}

static struct phrase describe_node(const struct digest *digest, const json_t *row)
{
    struct phrase name = name_at(row, "node");

    (void)digest;
    if (*answer_text(row, "gpu"))
        phrase_add(&name, "'s %s", gpu_of(row).text);
    return phrase("%s takes %.2f times as long as its peers; it was slow in %lld of %s.", name.text,
                  answer_figure(row, "ratio"), answer_count(row, "slow_comparisons"),
                  phrase_count(answer_count(row, "comparisons"), "comparison").text);
}

static struct phrase describe_advice(const struct digest *digest, const json_t *row)
{
    struct phrase text = phrase("%s: ", hours_at(row, "gain_core_hours").text);

    if (!digest->user)
        phrase_add(&text, "%s's ", phrase_cut(user_of(row).text, NAME_COLUMNS).text);
    phrase_add(&text, "%s had %s in %s.", name_at(row, "program").text,
               name_at(row, "finding").text, phrase_count(answer_count(row, "jobs"), "job").text);
    if (json_array_size(answer_value(row, "examples")) > 0)
        phrase_add(&text, " `siteprof report %s` says what to do.", example_of(row).text);
    return text;
}

static void print_part(struct page *page, const struct digest *digest, const struct part *part)
{
    size_t count = json_array_size(part->rows);

    page_gap(page);
    page_line(page, "%s%s", part->title, count > 0 ? "" : ": none");
    for (size_t i = 0; i < count && i < ITEMS_SHOWN; i++)
        page_paragraph(page, "  -", ITEM_INDENT,
                       part->describe(digest, json_array_get(part->rows, i)).text);
    if (count > ITEMS_SHOWN)
        page_line(page, "    `siteprof %s` has more.", part->command);
}

static void print_opening(struct page *page, const struct digest *digest)
{
    const json_t *overview = digest->overview;
    const json_t *all = json_array_get(answer_value(overview, "rows"), 0);
    struct phrase text = phrase("No job was profiled.");

    page_line(page, "siteprof: %s%s from %s to %s", digest->user ? "the jobs of " : "jobs",
              digest->user ? phrase_cut(digest->user, 24).text : "", digest->asking->since.text,
              digest->asking->until.text);
    if (all)
        text = phrase("%s used %s. Following the advice would have saved %s of their allocations.",
                      phrase_count(answer_count(all, "jobs"), "job").text,
                      hours_at(all, "core_hours").text, hours_at(all, "gain_core_hours").text);
    page_gap(page);
    page_paragraph(page, "", 0, text.text);
}

static void print_link(struct page *page)
{
    struct error err;
    struct config *config = config_load(NULL, &err);

    if (config && *config->public_url) {
        page_gap(page);
        page_link(page, "Details", phrase("%s/staff/overview", config->public_url).text);
    }
    config_destroy(config);
}

static void print_digest(const struct digest *digest, bool if_any)
{
    const struct part parts[] = {
        {"Open regressions", "regressions", digest->regressions, describe_regression},
        {"Slow nodes", "nodes", digest->nodes, describe_node},
        {"Most to gain", "advice", digest->advice, describe_advice},
    };
    struct page page = {.out = stdout};
    size_t items = 0;

    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        items += json_array_size(parts[i].rows);
    if (if_any && items == 0)
        return;
    print_opening(&page, digest);
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        print_part(&page, digest, &parts[i]);
    print_link(&page);
}

static json_t *fetch_with(struct asking asking, const char *question, const char *name,
                          const char *value, struct error *err)
{
    asking_set(&asking, name, value);
    return asking_fetch(&asking, question, err);
}

/* The answer's rows that pass, by falling `order`. It takes the answer, which may be NULL. */
static json_t *select_rows(json_t *answer, bool (*passes)(const json_t *row), const char *order)
{
    json_t *rows = answer ? json_array() : NULL;
    json_t *row;
    size_t i;

    json_array_foreach(answer_value(answer, "rows"), i, row) {
        size_t place = json_array_size(rows);

        while (place > 0
               && answer_figure(json_array_get(rows, place - 1), order) < answer_figure(row, order))
            place--;
        if ((!passes || passes(row)) && json_array_insert(rows, place, row) < 0) {
            json_decref(rows);
            rows = NULL;
        }
    }
    json_decref(answer);
    return rows;
}

static bool is_still_slow(const json_t *node)
{
    return answer_text_is(node, "verdict", "slow")
           && answer_figure(node, "recent_ratio") > NODE_SLOW_RATIO;
}

static bool would_save(const json_t *advice)
{
    return answer_figure(advice, "gain_core_hours") > 0;
}

/* The first of so many days that end with `last`. */
static struct date first_of_days(const struct date *last, int days)
{
    struct date first = {""};
    struct tm utc = {0};

    strptime(last->text, "%F", &utc);
    date_parse("today", timegm(&utc) - (days - 1) * DAY_S, &first);
    return first;
}

/* A week seldom has the comparisons that a verdict on a node needs. */
static json_t *fetch_slow_nodes(struct asking asking, struct error *err)
{
    struct date first = first_of_days(&asking.until, NODE_DAYS);

    if (strcmp(first.text, asking.since.text) < 0)
        asking.since = first;
    return select_rows(asking_fetch(&asking, "nodes", err), is_still_slow, "ratio");
}

static bool has_id_of(const json_t *rows, const json_t *wanted)
{
    const json_t *row;
    size_t i;

    json_array_foreach(rows, i, row) {
        if (answer_count(row, "id") == answer_count(wanted, "id"))
            return true;
    }
    return false;
}

static json_t *fetch_regressions_in(struct asking asking, const char *state, struct error *err)
{
    asking_set(&asking, "limit", "1000");
    return select_rows(fetch_with(asking, "regressions", "state", state, err), NULL, "since");
}

/* All the open ones, led by those found since the first day. It takes some runs to find one, so it
 * may have begun long before. */
static json_t *fetch_regressions(struct asking asking, struct error *err)
{
    json_t *rows;
    json_t *open;
    json_t *row;
    size_t i;
    int result;

    asking.until = (struct date){""};
    rows = fetch_regressions_in(asking, "new", err);
    asking.since = (struct date){""};
    open = rows ? fetch_regressions_in(asking, "open", err) : NULL;
    result = open ? 0 : -1;
    json_array_foreach(rows, i, row)
        result |= json_object_set_new(row, "new", json_true());
    json_array_foreach(open, i, row) {
        if (!has_id_of(rows, row))
            result |= json_array_append(rows, row);
    }
    json_decref(open);
    if (result == 0)
        return rows;
    json_decref(rows);
    return NULL;
}

static int gather(struct digest *digest, struct error *err)
{
    struct asking asking = *digest->asking;

    error_set(err, "out of memory for a digest");
    digest->overview = fetch_with(asking, "overview", "by", "all", err);
    if (!digest->overview || asking_check_names(&asking, digest->overview, err) < 0)
        return -1;
    digest->regressions = fetch_regressions(asking, err);
    if (!digest->regressions)
        return -1;
    digest->nodes = fetch_slow_nodes(asking, err);
    if (!digest->nodes)
        return -1;
    digest->advice =
        select_rows(asking_fetch(&asking, "advice", err), would_save, "gain_core_hours");
    return digest->advice ? 0 : -1;
}

/* A week of whole days, so that weekly digests neither overlap nor leave a gap. */
static void complete_dates(struct asking *asking)
{
    if (!*asking->until.text)
        date_parse("yesterday", time(NULL), &asking->until);
    if (!*asking->since.text)
        asking->since = first_of_days(&asking->until, WEEK_DAYS);
}

static int run_digest(struct command_line *line)
{
    struct digest_request request = {0};
    struct digest digest = {.asking = &request.asking};
    int status = command_parse_options_alone(line, &request);
    struct error err;

    if (status != KEEP_GOING)
        return status;
    complete_dates(&request.asking);
    status = asking_check_dates(line, &request.asking);
    if (status != KEEP_GOING)
        return status;
    digest.user = asking_get(&request.asking, "user");
    status = gather(&digest, &err);
    if (status == 0)
        print_digest(&digest, request.if_any);
    json_decref(digest.overview);
    json_decref(digest.regressions);
    json_decref(digest.nodes);
    json_decref(digest.advice);
    return status < 0 ? cli_fail("%s", err.text) : cli_finish_output();
}

static const struct command_option options[] = {
    {"if-any", NULL, "print nothing if there is no regression, slow node or advice",
     OPTION_INTO(struct digest_request, if_any)},
    {0},
};

const struct command digest_command = {
    .name = "digest",
    .summary = "sum up a week for a mail: regressions, slow nodes, advice",
    .usage = "[OPTION...]",
    .about = "Prints the open regressions, the slow nodes and the advice that would save most,\n"
             "for the seven days up to yesterday. With --user it is fit to send to that user.\n"
             "It covers your own jobs, your accounts', or for staff everyone's.",
    .examples = "siteprof digest --if-any\n"
                "siteprof digest --user ada | mail -s 'Your jobs last week' ada",
    .groups = {{.options = options}, {.option_at = asking_filter_at}},
    .run = run_digest,
};
