/* The table of jfr2flame's options. */
#include "cli/jfr2flame/settings.h"

#include "profile/transform/pattern.h"

#include <stdio.h>

static const char examples[] =
    "Examples:\n"
    "  jfr2flame app.jfr                               every kind of profile, in app.html\n"
    "  jfr2flame --alloc --total app.jfr alloc.html    allocated bytes\n"
    "  jfr2flame --cpu -o collapsed app.jfr - | head   collapsed stacks on standard output\n"
    "  jfr2flame --from 30s --to 2m -I 'com/shop/.*' app.jfr\n"
    "  jfr2flame --cpu --diff before.jfr after.jfr diff.html\n"
    "  jfr2flame --service-name shop app.jfr app.otlp.gz\n"
    "  jfr2flame recordings/ fleet.html                merge a directory\n"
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

static jfr_status read_resource(const char *text, void *target, jfr_error *err)
{
    if (*text == '=' || !strchr(text, '='))
        return jfr_fail(err, JFR_INVALID, "expected KEY=VALUE");
    return read_list(text, target, err);
}

/* A number, perhaps with a percent sign. */
static bool parse_share(const char *text, double *number, bool *is_percent)
{
    char digits[64];
    size_t size = strlen(text);
    *is_percent = size > 0 && text[size - 1] == '%';
    snprintf(digits, sizeof digits, "%.*s", (int)(size - *is_percent), text);
    return size < sizeof digits && read_number(digits, number, NULL) == JFR_OK;
}

static jfr_status read_percent(const char *text, void *target, jfr_error *err)
{
    bool is_percent;
    if (parse_share(text, target, &is_percent) && *(double *)target <= 100)
        return JFR_OK;
    return jfr_fail(err, JFR_INVALID, "expected a percentage from 0 to 100");
}

static jfr_status read_ratio(const char *text, void *target, jfr_error *err)
{
    double *ratio = target;
    bool is_percent;
    if (parse_share(text, ratio, &is_percent) && (*ratio /= is_percent ? 100 : 1) <= 1)
        return JFR_OK;
    return jfr_fail(err, JFR_INVALID, "expected a ratio from 0 to 1, or a percentage such as 10%%");
}

static jfr_status read_latency(const char *text, void *target, jfr_error *err)
{
    collect_options *collect = target;
    collect->has_latency = true;
    double ms;
    if (read_number(text, &ms, NULL) != JFR_OK || ms > 1e12)
        return read_duration(text, &collect->latency_ns, err);
    collect->latency_ns = (int64_t)(ms * 1e6);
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

#define KIND_OPTION(name, kind, help) OPTION_FLAG(name, 0, &s->kinds[kind], help)

bool settings_parse(settings *s, int argc, char **argv, cli_words *arguments, int *exit_status)
{
    *s = (settings){.collect.tail = DEFAULT_TAIL};
    collect_options *collect = &s->collect;
    format_options *format = &s->format;
    const cli_option options[] = {
        OPTION_HEADING("Output"),
        OPTION("output", 'o', "FORMAT", read_format, const output_format *, &s->output_format,
               "html, collapsed, heatmap, pprof, pb.gz, otlp or otlp-json (default: by the "
               "output's extension, or html). A name ending in .gz is compressed"),
        OPTION_TEXT("out", 0, "PATH", &s->out,
                    "The output file or directory; every argument is then an input"),
        OPTION_FLAG("diff", 0, &format->diff, "Compare two inputs, as HTML or collapsed text"),
        OPTION_FLAG("normalize", 0, &format->normalize, "With --diff: compare shares, not amounts"),

        OPTION_HEADING("Kinds of profile (default: all in HTML and OTLP, else the first present)"),
        KIND_OPTION("cpu", KIND_CPU, "CPU samples"),
        KIND_OPTION("cpu-time", KIND_CPU_TIME, "The CPU-time samples of JDK 25 and later"),
        KIND_OPTION("wall", KIND_WALL, "Wall-clock samples"),
        KIND_OPTION("alloc", KIND_ALLOC, "Allocations on the Java heap"),
        KIND_OPTION("live", KIND_LIVE, "Objects that were still alive"),
        KIND_OPTION("retained", KIND_RETAINED, "With --live: by who holds them, from the GC root"),
        KIND_OPTION("lock", KIND_LOCK, "Contention for Java locks"),
        KIND_OPTION("nativelock", KIND_NATIVE_LOCK, "Contention for native locks"),
        KIND_OPTION("trace", KIND_TRACE, "Method traces"),
        KIND_OPTION("nativemem", KIND_NATIVE_MEMORY, "Native allocations"),
        OPTION_FLAG("leak", 0, &collect->leak, "With --nativemem: only what was not freed"),
        OPTION("tail", 0, "RATIO", read_ratio, double, &collect->tail,
               "With --leak: leave out this last part of the time (default: 10%)"),
        OPTION_TEXT("event", 0, "NAME", &collect->event, "Any event type that has a stack trace"),
        OPTION_TEXT("weight", 0, "FIELD", &collect->weight, "With --event: add up this field"),
        OPTION_TEXT("source", 0, "EVENT", &collect->source,
                    "Take a kind from this event type, where there are several"),
        OPTION_FLAG("total", 0, &format->total, "Add up time or bytes, not samples"),

        OPTION_HEADING("Choosing samples"),
        OPTION("include", 'I', "REGEX", read_patterns, option_list, &s->include,
               "Keep only stacks with a frame whose whole name matches; repeatable"),
        OPTION("exclude", 'X', "REGEX", read_patterns, option_list, &s->exclude,
               "Leave out such stacks; repeatable"),
        OPTION_TEXT("state", 's', "LIST", &collect->states,
                    "Keep only these thread states, such as runnable,sleeping or r,s"),
        TIME_RANGE_OPTIONS(&collect->range),
        OPTION("latency", 0, "MS", read_latency, collect_options, collect,
               "Keep only samples inside a span or trace of their thread that is this long"),
        OPTION_TEXT("tag", 0, "TEXT", &collect->tag, "Keep only samples inside a span so tagged"),

        OPTION_HEADING("Frames"),
        OPTION_FLAG("threads", 't', &format->threads, "Put each stack under its thread"),
        OPTION_FLAG("classify", 0, &s->classify, "Put each stack under a category such as [gc]"),
        OPTION_FLAG("mark-truncated", 0, &collect->mark_truncated,
                    "Put truncated stacks under [truncated]"),
        OPTION_FLAG("lines", 0, &s->lines, "Show line numbers"),
        OPTION_FLAG("bci", 0, &s->bci, "Show bytecode indices"),
        OPTION_FLAG("simple", 0, &collect->style.simple, "Leave out packages"),
        OPTION_FLAG("dot", 0, &collect->style.dot, "Write java.lang.String for java/lang/String"),
        OPTION_FLAG("norm", 0, &collect->style.norm,
                    "Name lambdas and hidden classes without their addresses"),
        OPTION_FLAG("no-suffix", 0, &format->no_suffix,
                    "Leave _[j] and the like off collapsed text"),
        OPTION_COUNT("skip", 0, "N", &s->skip, "Leave out N frames at the root"),

        OPTION_HEADING("Flame graphs"),
        OPTION_TEXT("title", 0, "TEXT", &format->title, "The page's title"),
        OPTION("minwidth", 0, "PERCENT", read_percent, double, &format->min_width_percent,
               "Leave out frames narrower than this"),
        OPTION_NUMBER("grain", 0, "N", &s->grain, "Keep one sample in N"),
        OPTION_FLAG("reverse", 'r', &format->reverse, "Merge stacks from the leaf, drawn top down"),
        OPTION_FLAG("inverted", 'i', &format->inverted, "Draw the other way up"),
        OPTION("highlight", 0, "REGEX", read_pattern, const char *, &format->highlight,
               "Open the page with this search"),

        OPTION_HEADING("OTLP"),
        OPTION_TEXT("service-name", 0, "NAME", &format->service_name, "Set service.name"),
        OPTION("resource", 0, "KEY=VALUE", read_resource, option_list, &s->resources,
               "Set a resource attribute; repeatable"),
        OPTION_FLAG("timestamps", 0, &format->timestamps, "Keep each event's time"),
        OPTION_FLAG("split", 0, &s->split,
                    "Where one body would pass the limit, go on in NAME.part2.otlp and so on"),
        OPTION_SIZE("body-limit", 0, "SIZE", &s->body_limit,
                    "The limit of a body before compression (default: 64m)"),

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
        say(console_sink(), MESSAGE_NOTE, "%s is ignored: no JVM is started", argv[at]);
    return true;
}

void settings_free(settings *s)
{
    jfr_vec_free(&s->include);
    jfr_vec_free(&s->exclude);
    jfr_vec_free(&s->resources);
}
