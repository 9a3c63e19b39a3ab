/* What users type: the agent's command, command lines with each sort of value, times, patterns,
 * filters, queries and rules. Each line of the input is one word. A recording may follow a NUL, and
 * the job that the words name then runs on it with their options. */
#include "agent/options.h"
#include "analysis/analyze/rule.h"
#include "analysis/leaks/leaks.h"
#include "analysis/reports.h"
#include "analysis/table/table.h"
#include "analysis/views/views.h"
#include "cli/record/asprof.h"
#include "cli/support/inputs.h"
#include "fuzz/jobs.h"
#include "fuzz/target.h"
#include "profile/transform/pattern.h"

#include <jfrkit/convert.h>

enum {
    MAX_WORDS = 16
};

/* For every job. `text` is the query, the view, or the application's classes. */
typedef struct {
    jfr_dataset_opts input;
    jfr_convert_opts convert;
    compare_options compare;
    table_options table;
    const char *text;
    option_list include, exclude, spans, labels, by_labels, resources;
} job_options;

static jfr_text_list list_of(option_list list)
{
    return (jfr_text_list){list.items, list.count};
}

static void run_job(const char *name, job_options *given, const uint8_t *recording, size_t size)
{
    jfr_convert_opts *convert = &given->convert;
    convert->include = list_of(given->include);
    convert->exclude = list_of(given->exclude);
    convert->spans = list_of(given->spans);
    convert->labels = list_of(given->labels);
    convert->by_labels = list_of(given->by_labels);
    convert->resources = list_of(given->resources);
    const jfr_shrink_opts shrink =
        JFR_SHRINK_OPTS(.include_events = convert->include, .exclude_threads = convert->exclude,
                        .exclude_categories = convert->spans);
    const job choices[] = {
        {"collapsed", .options = convert},
        {"compare", .options = convert, .compare = &given->compare},
        {"shrink", .shrink = &shrink},
        {"table", .options = &given->table},
        {"print", .options = &(print_options){.filter = given->table.filter}},
        {"leaks", .options = &(leak_options){.application = given->text}},
        {"views", .options = &(view_options){given->text, {80, true, 3}, false}},
        {"sql", .options = given->text},
    };
    for (size_t at = 0; at < JFR_COUNT_OF(choices); at++) {
        if (strcmp(name, choices[at].name) != 0)
            continue;
        job task = choices[at];
        task.run = job_named(name)->run;
        task.from = given->input.from;
        task.to = given->input.to;
        job_run(&task, recording, size, "/dev/null");
    }
}

static void read_command_line(int count, char **words, const uint8_t *recording, size_t size)
{
    job_options given = {.convert = JFR_CONVERT_OPTS(.format = "collapsed"), .text = ""};
    jfr_convert_opts *convert = &given.convert;
    const cli_option options[] = {
        OPTION_FLAG("flag", 'f', &given.table.ascending, ""),
        OPTION_LIST("list", 'l', "X", &given.include, ""),
        OPTION_COUNT("count", 'c', "X", &convert->skip, ""),
        OPTION_NUMBER("number", 'n', "X", &convert->grain, ""),
        OPTION_SIZE("size", 's', "X", &convert->body_limit_bytes, ""),
        OPTION_DURATION("duration", 'd', "X", &convert->latency_ns, ""),
        OPTION_BIT("latency", 0, &convert->flags, JFR_CONVERT_LATENCY, ""),
        OPTION_LIST("exclude", 0, "X", &given.exclude, ""),
        OPTION_LIST("span", 0, "X", &given.spans, ""),
        OPTION_LIST("label", 0, "X", &given.labels, ""),
        OPTION_LIST("by-label", 0, "X", &given.by_labels, ""),
        OPTION_LIST("resource", 0, "X", &given.resources, ""),
        OPTION_TEXT("output", 0, "X", &convert->format, ""),
        OPTION_TEXT("kinds", 0, "X", &convert->kinds, ""),
        OPTION_TEXT("event", 0, "X", &convert->event, ""),
        OPTION_TEXT("weight", 0, "X", &convert->weight, ""),
        OPTION_TEXT("source", 0, "X", &convert->source, ""),
        OPTION_TEXT("state", 0, "X", &convert->states, ""),
        OPTION_TEXT("tag", 0, "X", &convert->tag, ""),
        OPTION_TEXT("per", 0, "X", &given.compare.per, ""),
        OPTION_TEXT("events", 0, "X", &given.table.filter.events, ""),
        OPTION_TEXT("categories", 0, "X", &given.table.filter.categories, ""),
        OPTION_TEXT("fields", 0, "X", &given.table.fields, ""),
        OPTION_TEXT("sort", 0, "X", &given.table.sort, ""),
        OPTION_TEXT("text", 0, "X", &given.text, ""),
        INPUT_OPTIONS(&given.input),
        TIME_RANGE_OPTIONS(&given.input),
        {0},
    };
    cli_words arguments;
    jfr_error err;
    if (cli_read_options(options, count, words, &arguments, &err) == JFR_OK) {
        REQUIRE(convert->skip >= 0 && convert->body_limit_bytes >= 0 && convert->latency_ns >= 0 &&
                convert->grain >= 0);
        if (size > 0 && arguments.count > 0)
            run_job(arguments.items[0], &given, recording, size);
    }
    for (const cli_option *option = options; option->name; option++) {
        if (option->is_repeatable)
            jfr_vec_free((option_list *)option->target);
    }
}

static void read_rule(const char *text)
{
    rule parsed;
    jfr_arena arena = {0};
    if (rule_read(&parsed, "rule", text, &arena, NULL) == JFR_OK)
        rule_explains(&parsed, "gc.pauses");
    jfr_arena_free(&arena);
}

/* As jfrkit record reads it. */
static void read_asprof_word(const char *word)
{
    option_list patterns = {0};
    (void)asprof_check_word(word, NULL);
    REQUIRE(read_frame_pattern(word, &patterns, NULL) == JFR_OK);
    free((void *)patterns.items[0]);
    jfr_vec_free(&patterns);
}

static void read_word(const char *word, jfr_string name)
{
    jfr_error err;
    agent_options options;
    if (agent_options_parse(&options, word, &err) == JFR_OK)
        REQUIRE(options.chunk_bytes > 0 && options.stack_depth > 0 && options.interval_ns >= 0);
    time_point point;
    time_point_parse(word, &point, &err);
    filter_matches_name(word, name);
    read_asprof_word(word);
    double share;
    bool is_percent;
    REQUIRE(!parse_share(word, &share, &is_percent) || share >= 0);

    pattern *compiled;
    bool matches;
    if (pattern_compile(&compiled, word, &err) == JFR_OK) {
        pattern_match(compiled, name, &matches, &err);
        pattern_free(compiled);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size), *words[MAX_WORDS + 1] = {text};
    REQUIRE(text);
    size_t used = JFR_MIN(strlen(text) + 1, size);
    read_rule(text);
    int count = 1;
    for (char *rest = text; rest && count < MAX_WORDS;)
        words[count++] = strsep(&rest, "\n");
    read_word(words[1], jfr_string_of(words[count - 1]));
    read_command_line(count, words, data + used, size - used);
    free(text);
    return 0;
}
