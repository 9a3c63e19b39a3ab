/* The table of jfr2flame's options. */
#include "cli/jfr2flame/settings.h"

#include "base/units.h"
#include "profile/transform/pattern.h"

#include <stdio.h>

static const char examples[] =
    "Examples:\n"
    "  jfr2flame app.jfr                               every kind of profile, in app.html\n"
    "  jfr2flame --alloc --total app.jfr alloc.html    allocated bytes\n"
    "  jfr2flame --cpu -o collapsed app.jfr - | head   collapsed stacks on standard output\n"
    "  jfr2flame -o flat --rejoin app.jfr              the hottest methods, in the terminal\n"
    "  jfr2flame --from 30s --to 2m -I 'com/shop/.*' app.jfr\n"
    "  jfr2flame --cpu --diff before.jfr after.jfr diff.html\n"
    "  jfr2flame --service-name shop app.jfr app.otlp.gz\n"
    "  jfr2flame recordings/ batch.html                merge a directory\n"
    "  jfr2flame -o pb.gz recordings/ --out pprof/     convert each of its files\n"
    "\n"
    "Exit status: 0 done, 1 failed, 2 wrong usage, 3 written from a damaged input.\n";

static jfr_status check_pattern(const char *text, jfr_error *err)
{
    pattern *compiled;
    JFR_TRY(pattern_compile(&compiled, text, err));
    pattern_free(compiled);
    return JFR_OK;
}

static jfr_status read_pattern(const char *text, void *target, jfr_error *err)
{
    JFR_TRY(check_pattern(text, err));
    return read_text(text, target, err);
}

static jfr_status read_patterns(const char *text, void *target, jfr_error *err)
{
    JFR_TRY(check_pattern(text, err));
    return read_list(text, target, err);
}

static jfr_status read_format(const char *text, void *target, jfr_error *err)
{
    jfr_error cause;
    if (format_of_name(target, text, &cause) == JFR_OK)
        return JFR_OK;
    return jfr_fail(err, JFR_INVALID, "%s%s", cause.message,
                    strpbrk(text, "./") ? "; --out names the output file" : "");
}

static jfr_status read_pair(const char *text, void *target, jfr_error *err)
{
    if (*text == '=' || !strchr(text, '='))
        return jfr_fail(err, JFR_INVALID, "expected KEY=VALUE");
    return read_list(text, target, err);
}

static jfr_status read_percent(const char *text, void *target, jfr_error *err)
{
    bool is_percent;
    if (parse_share(text, target, &is_percent) && *(double *)target <= 100)
        return JFR_OK;
    return jfr_fail(err, JFR_INVALID, "expected a percentage from 0 to 100");
}

static jfr_status read_tail(const char *text, void *target, jfr_error *err)
{
    jfr_convert_opts *convert = target;
    convert->flags |= JFR_CONVERT_TAIL;
    double *ratio = &convert->tail;
    bool is_percent;
    if (parse_share(text, ratio, &is_percent) && (*ratio /= is_percent ? 100 : 1) <= 1)
        return JFR_OK;
    return jfr_fail(err, JFR_INVALID, "expected a ratio from 0 to 1, or a percentage such as 10%%");
}

static jfr_status read_latency(const char *text, void *target, jfr_error *err)
{
    jfr_convert_opts *convert = target;
    convert->flags |= JFR_CONVERT_LATENCY;
    if (jfr_parse_duration(jfr_string_of(text), 1000000, &convert->latency_ns))
        return JFR_OK;
    return jfr_fail(err, JFR_INVALID, "expected milliseconds, or a duration such as 500us or 2s");
}

static jfr_status read_limit(const char *text, void *target, jfr_error *err)
{
    int64_t *limit = target;
    JFR_TRY(read_count(text, limit, err));
    *limit = *limit ? *limit : INT64_MAX;
    return JFR_OK;
}

/* jfrconv hands its leading -Xmx, -D and -J options to its JVM, so scripts have them. */
static int count_jvm_options(int argc, char **argv)
{
    static const char *const prefixes[] = {"-Xmx", "-Xms", "-Xss", "-Xmn", "-XX:", "-D", "-J"};
    int count = 0;
    for (size_t at = 0; count + 1 < argc && at < JFR_COUNT_OF(prefixes);) {
        const char *argument = argv[count + 1];
        bool fits = strlen(argument) > strlen(prefixes[at]) &&
                    jfr_string_starts_with(jfr_string_of(argument), prefixes[at]);
        count += fits;
        at = fits ? 0 : at + 1;
    }
    return count;
}

#define FLAG_OPTION(name, letter, bit, help) OPTION_BIT(name, letter, &convert->flags, bit, help)

static bool parse(settings *s, const char *format_help, int argc, char **argv, cli_words *arguments,
                  int *exit_status)
{
    jfr_convert_opts *convert = &s->convert;
    const cli_option options[] = {
        OPTION_HEADING("Output"),
        OPTION("output", 'o', "FORMAT", read_format, const output_format *, &s->output_format,
               format_help),
        OPTION_TEXT("out", 0, "PATH", &s->out,
                    "The output file or directory; every argument is then an input"),
        OPTION("limit", 0, "N", read_limit, int64_t, &convert->limit,
               "Show N rows of flat (default: 30) or stacks of traces (10), or all for 0"),
        FLAG_OPTION("diff", 0, JFR_CONVERT_DIFF, "Compare two inputs, as HTML or as text"),
        FLAG_OPTION("normalize", 0, JFR_CONVERT_NORMALIZE,
                    "With --diff: compare shares, not amounts"),

        OPTION_HEADING("Kinds of profile (default: all in HTML and OTLP, else the first present)"),
#define KIND(NAME, id)                                                                             \
    {kind_##id.help ? kind_##id.name : "", .read = read_flag, .target = &s->kinds[KIND_##NAME],    \
     .help = kind_##id.help},
#define KIND_OF_EVENTS KIND
#include "dataset/kinds/kinds.def"
        FLAG_OPTION("leak", 0, JFR_CONVERT_LEAK, "With --nativemem: only what was not freed"),
        OPTION("tail", 0, "RATIO", read_tail, jfr_convert_opts, convert,
               "With --leak: leave out this last part of the time (default: 10%)"),
        OPTION_TEXT("event", 0, "NAME", &convert->event, "Any event type"),
        OPTION_TEXT("weight", 0, "FIELD", &convert->weight, "With --event: add up this field"),
        OPTION_TEXT("source", 0, "EVENT", &convert->source,
                    "Take a kind from this event type, where there are several"),
        FLAG_OPTION("total", 0, JFR_CONVERT_TOTAL, "Add up time or bytes, not samples"),

        OPTION_HEADING("Choosing samples"),
        OPTION("include", 'I', "REGEX", read_patterns, option_list, &s->include,
               "Keep only stacks with a frame whose whole name matches; repeatable"),
        OPTION("exclude", 'X', "REGEX", read_patterns, option_list, &s->exclude,
               "Leave out such stacks; repeatable"),
        OPTION_TEXT("state", 's', "LIST", &convert->states,
                    "Keep only these thread states, such as runnable,sleeping or r,s"),
        TIME_RANGE_OPTIONS(&s->input),

        OPTION_HEADING("Spans and labels"),
        OPTION("span", 0, "EVENT", read_list, option_list, &s->spans,
               "Take these events as spans, whose fields label the samples inside; repeatable"),
        OPTION("label", 0, "KEY=VALUE", read_pair, option_list, &s->labels,
               "Keep only samples so labelled; repeatable"),
        OPTION("by-label", 0, "KEY", read_list, option_list, &s->by_labels,
               "Put each stack under [KEY=VALUE]; repeatable"),
        OPTION("latency", 0, "MS", read_latency, jfr_convert_opts, convert,
               "Keep only samples inside a span or trace of their thread that is this long"),
        OPTION_TEXT("tag", 0, "TEXT", &convert->tag, "Keep only samples inside a span so tagged"),

        OPTION_HEADING("Frames"),
        FLAG_OPTION("threads", 't', JFR_CONVERT_THREADS, "Put each stack under its thread"),
        FLAG_OPTION("classify", 0, JFR_CONVERT_CLASSIFY,
                    "Put each stack under a category such as [gc]"),
        FLAG_OPTION("mark-truncated", 0, JFR_CONVERT_MARK_TRUNCATED,
                    "Put truncated stacks under [truncated]"),
        FLAG_OPTION("rejoin", 0, JFR_CONVERT_REJOIN,
                    "Infer the missing roots of truncated stacks from the other stacks"),
        FLAG_OPTION("lines", 0, JFR_CONVERT_LINES, "Show line numbers"),
        FLAG_OPTION("bci", 0, JFR_CONVERT_BCI, "Show bytecode indices"),
        FLAG_OPTION("simple", 0, JFR_CONVERT_SIMPLE, "Leave out packages"),
        FLAG_OPTION("dot", 0, JFR_CONVERT_DOT, "Write java.lang.String for java/lang/String"),
        FLAG_OPTION("norm", 0, JFR_CONVERT_NORM,
                    "Name lambdas and hidden classes without their addresses"),
        FLAG_OPTION("no-suffix", 0, JFR_CONVERT_NO_SUFFIX,
                    "Leave _[j] and the like off collapsed text"),
        OPTION_COUNT("skip", 0, "N", &convert->skip, "Leave out N frames at the root"),

        OPTION_HEADING("Flame graphs"),
        OPTION_TEXT("title", 0, "TEXT", &convert->title, "The page's title"),
        OPTION("minwidth", 0, "PERCENT", read_percent, double, &convert->min_width_percent,
               "Leave out frames narrower than this"),
        OPTION_NUMBER("grain", 0, "N", &convert->grain, "Keep one sample in N"),
        FLAG_OPTION("reverse", 'r', JFR_CONVERT_REVERSE,
                    "Merge stacks from the leaf, drawn top down"),
        FLAG_OPTION("inverted", 'i', JFR_CONVERT_INVERTED, "Draw the other way up"),
        OPTION("highlight", 0, "REGEX", read_pattern, const char *, &convert->highlight,
               "Open the page with this search"),

        OPTION_HEADING("OTLP"),
        OPTION_TEXT("service-name", 0, "NAME", &convert->service_name, "Set service.name"),
        OPTION("resource", 0, "KEY=VALUE", read_pair, option_list, &s->resources,
               "Set a resource attribute; repeatable"),
        FLAG_OPTION("timestamps", 0, JFR_CONVERT_TIMESTAMPS, "Keep each event's time"),
        OPTION_TEXT(
            "otlp-for", 0, "SERVER", &convert->otlp_server,
            "Shape and split the bodies for the default limits of a collector or of pyroscope"),
        FLAG_OPTION("split", 0, JFR_CONVERT_SPLIT,
                    "Where one body would pass the limit, go on in NAME.part2.otlp and so on"),
        OPTION_SIZE("body-limit", 0, "SIZE", &convert->body_limit_bytes,
                    "The limit of a body before compression (default: 20m)"),

        OPTION_HEADING("General"),
        INPUT_OPTIONS(&s->input),
        {0},
    };
    const cli_command command = {
        "jfr2flame", "[options] INPUT... [OUTPUT]\n--diff [options] BASE NEW [OUTPUT]",
        "Converts JDK Flight Recorder files to flame graphs, collapsed stacks, pprof and OTLP. An "
        "input is a recording, a directory of them, collapsed text, a flame graph page, or - for "
        "standard input. Inputs are merged, unless the output is a directory. An output of - is "
        "standard output.",
        options, examples};
    static char version_option[] = "--version";
    if (argc == 2 && strcmp(argv[1], "-v") == 0)
        argv[1] = version_option;
    int jvm_options = count_jvm_options(argc, argv);
    if (!cli_parse(&command, argc - jvm_options, argv + jvm_options, arguments, exit_status))
        return false;
    for (int at = 1; at <= jvm_options; at++)
        diagnose_note(console_listener(), "ignored-option", "%s is ignored: no JVM is started",
                      argv[at]);
    return true;
}

bool settings_parse(settings *s, int argc, char **argv, cli_words *arguments, int *exit_status)
{
    *s = (settings){.convert = JFR_CONVERT_OPTS()};
    jfr_buffer help = {0};
    put_format_names(&help, 0);
    jfr_buffer_put_text(&help, " (default: by the output's extension, or html). A name ending in "
                               ".gz, .lz4, .zst or .xz is compressed");
    bool goes_on = parse(s, jfr_buffer_text(&help), argc, argv, arguments, exit_status);
    jfr_buffer_free(&help);
    for (profile_kind kind = 0; kind < KIND_COUNT; kind++) {
        if (s->kinds[kind])
            jfr_buffer_printf(&s->kind_names, "%s,", kind_name(kind));
    }
    if (goes_on && s->kind_names.failed) {
        *exit_status = console_failure("out of memory");
        return false;
    }
    s->convert.kinds = jfr_buffer_text(&s->kind_names);
    s->convert.include = (jfr_text_list){s->include.items, s->include.count};
    s->convert.exclude = (jfr_text_list){s->exclude.items, s->exclude.count};
    s->convert.resources = (jfr_text_list){s->resources.items, s->resources.count};
    s->convert.spans = (jfr_text_list){s->spans.items, s->spans.count};
    s->convert.labels = (jfr_text_list){s->labels.items, s->labels.count};
    s->convert.by_labels = (jfr_text_list){s->by_labels.items, s->by_labels.count};
    return goes_on;
}

void settings_free(settings *s)
{
    jfr_buffer_free(&s->kind_names);
    free((void *)s->input.inputs);
    jfr_vec_free(&s->include);
    jfr_vec_free(&s->exclude);
    jfr_vec_free(&s->resources);
    jfr_vec_free(&s->spans);
    jfr_vec_free(&s->labels);
    jfr_vec_free(&s->by_labels);
}
