#include "cli/support/report.h"
#include "convert/load_runs.h"

enum {
    DEFAULT_CHANGES = 20
};

typedef struct {
    report_settings report;
    jfr_convert_opts convert;
    compare_options compare;
    option_list include, exclude;
    uint64_t kinds; /* KIND_BITs. */
    int64_t top;
    bool json;
} compare_settings;

static jfr_status read_gate(const char *text, void *target, jfr_error *err)
{
    compare_options *compare = target;
    compare->has_gate = true;
    bool is_percent;
    if (parse_share(text, &compare->gate_percent, &is_percent))
        return JFR_OK;
    return jfr_fail(err, JFR_INVALID, "expected a percentage, such as 3 or 2.5%%");
}

/* The kind may also be a word before the inputs. */
static jfr_status check_arguments(compare_settings *s, cli_words *inputs, jfr_error *err)
{
    for (profile_kind kind = 0; kind < KIND_EVENT && inputs->count == 3; kind++) {
        if (strcmp(inputs->items[0], kind_name(kind)) == 0) {
            s->kinds |= KIND_BIT(kind);
            *inputs = (cli_words){inputs->items + 1, 2};
        }
    }
    if (inputs->count != 2)
        return jfr_fail(err, JFR_INVALID,
                        "expected two inputs, BASE and NEW; a side's runs go in a directory");
    if (__builtin_popcountll(s->kinds) + (s->convert.event != NULL) > 1)
        return jfr_fail(err, JFR_INVALID, "one kind of profile is compared at a time");
    s->convert.kinds = s->kinds ? kind_name((profile_kind)__builtin_ctzll(s->kinds)) : NULL;
    s->convert.include = (jfr_text_list){s->include.items, s->include.count};
    s->convert.exclude = (jfr_text_list){s->exclude.items, s->exclude.count};
    s->compare.limit = s->top ? (size_t)s->top : SIZE_MAX;
    return JFR_OK;
}

static jfr_status write_comparison(compare_settings *s, jfr_output *output, bool *fails_gate,
                                   jfr_error *err)
{
    run_set runs = {0};
    comparison result = {0};
    jfr_status status = load_runs(&runs, &s->compare, &s->report.input, &s->convert, err);
    if (status == JFR_OK)
        status = compare_runs(&result, &runs, &s->compare, console_listener(), err);
    if (status == JFR_OK) {
        jfr_buffer text = {0};
        (s->json ? comparison_put_json : comparison_put_text)(&text, &result);
        jfr_output_drain(output, &text);
        jfr_buffer_free(&text);
        *fails_gate = comparison_fails_gate(&result);
    }
    comparison_free(&result);
    run_set_free(&runs);
    return status;
}

static int run(compare_settings *s, cli_words inputs)
{
    jfr_error err;
    jfr_output *output = NULL;
    bool fails_gate = false;
    jfr_status status = check_arguments(s, &inputs, &err);
    if (status == JFR_OK)
        status = cli_set_inputs(&s->report.input, inputs, &err);
    if (status == JFR_OK)
        status = cli_open_report(&output, inputs, &s->report, &err);
    if (status == JFR_OK)
        status = write_comparison(s, output, &fails_gate, &err);
    free((void *)s->report.input.inputs);
    int exit_status = console_finish(cli_output_close(output, status, NULL, &err), &err);
    return fails_gate && exit_status != STATUS_FAILED ? STATUS_GATE_FAILED : exit_status;
}

int compare_command(int argc, char **argv)
{
    compare_settings s = {.convert = JFR_CONVERT_OPTS(), .top = DEFAULT_CHANGES};
    const cli_option options[] = {
        OPTION_TEXT("per", 0, "EVENT", &s.compare.per,
                    "Divide each run by its number of these events, such as requests"),
        OPTION("fail-above", 0, "PERCENT", read_gate, compare_options, &s.compare,
               "Exit with status 4 if the total or a method has grown significantly, and by more "
               "than this much of BASE's total"),
        OPTION_COUNT("top", 0, "N", &s.top, "List N changes, or all for 0 (default: 20)"),
        OPTION_FLAG("json", 0, &s.json, "Write JSON"),

        OPTION_HEADING("Kind of profile, as in jfr2flame (default: the first present)"),
#define KIND(NAME, id)                                                                             \
    OPTION_BIT(KIND_##NAME < KIND_EVENT ? kind_##id.name : "", 0, &s.kinds, KIND_BIT(KIND_##NAME), \
               KIND_##NAME < KIND_EVENT ? kind_##id.help : NULL),
#define KIND_OF_EVENTS KIND
#include "dataset/kinds/kinds.def"
        OPTION_TEXT("event", 0, "NAME", &s.convert.event, "The number of events of this type"),
        OPTION_TEXT("weight", 0, "FIELD", &s.convert.weight, "With --event: the sum of this field"),
        OPTION_TEXT("source", 0, "EVENT", &s.convert.source, "Take the kind from this event type"),

        OPTION_HEADING("Samples"),
        OPTION_LIST("include", 'I', "REGEX", &s.include, "Only stacks with such a frame"),
        OPTION_LIST("exclude", 'X', "REGEX", &s.exclude, "No stacks with such a frame"),
        OPTION_BIT("rejoin", 0, &s.convert.flags, JFR_CONVERT_REJOIN,
                   "Infer the missing roots of truncated stacks"),
        TIME_RANGE_OPTIONS(&s.report.input),

        OPTION_HEADING("General"),
        REPORT_OPTIONS(&s.report),
        {0},
    };
    const cli_command command = {
        .name = "jfrkit compare",
        .usage = "[options] BASE NEW",
        .summary = "Tells what got slower or allocates more between two sets of runs, and whether "
                   "that is more than noise. A side is any input of jfr2flame, and each file of a "
                   "directory is one run.",
        .options = options,
        .epilogue = "Examples:\n"
                    "  jfrkit compare --from 10s before/ after/\n"
                    "  jfrkit compare --alloc --per acme.Request --fail-above 3 main/ branch/\n",
    };
    cli_words inputs;
    int exit_status;
    if (cli_parse(&command, argc, argv, &inputs, &exit_status))
        exit_status = run(&s, inputs);
    jfr_vec_free(&s.include);
    jfr_vec_free(&s.exclude);
    return exit_status;
}
