#include "cli/record/settings.h"

#include "base/units.h"
#include "cli/record/asprof.h"
#include "convert/conversion.h"

#include <limits.h>
#include <stdio.h>

#define TEXT_DURATION_NS (60 * NS_PER_SECOND)

static const char *const action_names[] = {
    [ACTION_COLLECT] = "collect", [ACTION_START] = "start",   [ACTION_STOP] = "stop",
    [ACTION_DUMP] = "dump",       [ACTION_STATUS] = "status",
};

/* An option that the agent takes as it is, and checks. */
typedef struct {
    record_settings *to;
    const char *name;
} forwarded;

static jfr_status read_forwarded(const char *text, void *context, jfr_error *err)
{
    const forwarded *option = context;
    if (strchr(text, ','))
        return jfr_fail(err, JFR_INVALID, "expected one value, with no comma");
    jfr_buffer_printf(&option->to->options, ",%s=%s", option->name, text);
    option->to->loops |= strcmp(option->name, "loop") == 0;
    return JFR_OK;
}

#define FORWARD_AS(agent_name, name, letter, value, help)                                          \
    OPTION(name, letter, value, read_forwarded, forwarded, (&(forwarded){s, agent_name}), help)
#define FORWARD(name, letter, value, help) FORWARD_AS(name, name, letter, value, help)
#define FORWARD_FLAG(name, help)                                                                   \
    OPTION(name, 0, NULL, read_forwarded_flag, forwarded, (&(forwarded){s, name}), help)
#define CONVERT_FLAG(name, letter, bit, help) OPTION_BIT(name, letter, &s->convert.flags, bit, help)

static jfr_status read_forwarded_flag(const char *text, void *context, jfr_error *err)
{
    (void)text, (void)err;
    const forwarded *option = context;
    jfr_buffer_printf(&option->to->options, ",%s", option->name);
    return JFR_OK;
}

/* The JVM has another working directory. A file that we do not have may be in its container. */
static jfr_status read_jfrsync(const char *text, void *settings, jfr_error *err)
{
    char path[PATH_MAX];
    bool is_our_file = text[0] != '+' && strpbrk(text, "./") && realpath(text, path);
    return read_forwarded(is_our_file ? path : text, &(forwarded){settings, "jfrsync"}, err);
}

/* Ours, or as asprof spells them: flamegraph, jfr, flat=20. */
static jfr_status read_format(const char *text, void *settings, jfr_error *err)
{
    record_settings *s = settings;
    char name[32];
    size_t size = strcspn(text, "=");
    snprintf(name, sizeof name, "%.*s", (int)size, text);
    if (strchr(text, ','))
        return jfr_fail(err, JFR_INVALID, "expected one format, such as flat or traces");
    if (strcmp(name, "tree") == 0)
        return jfr_fail(err, JFR_INVALID,
                        "async-profiler's call tree is not supported; -o html is a flame graph, "
                        "and -o traces has the heaviest stacks");
    if (text[size])
        JFR_TRY(read_count(text + size + 1, &s->convert.limit, err));
    s->format = NULL;
    s->wants_jfr = strcmp(name, "jfr") == 0;
    if (s->wants_jfr)
        return JFR_OK;
    return format_of_name(&s->format, strcmp(name, "flamegraph") == 0 ? "html" : name, err);
}

static int find_action(const char *word)
{
    for (size_t at = 0; at < JFR_COUNT_OF(action_names); at++) {
        if (strcmp(word, action_names[at]) == 0)
            return (int)at;
    }
    return -1;
}

/* Whether the word after --jfrsync is its value, and not an option, an action or the process. */
static bool names_settings(const char *word)
{
    return strcmp(word, "default") == 0 || strcmp(word, "profile") == 0 || word[0] == '+' ||
           (word[0] != '-' && jfr_string_ends_with(jfr_string_of(word), ".jfc"));
}

/* Before the parser, which knows no optional values, and would take -L for an unknown option. */
static jfr_status prepare_arguments(int argc, char **argv, jfr_error *err)
{
    static char version[] = "--version", jfrsync[] = "--jfrsync=default";
    for (int at = 1; at < argc && strcmp(argv[at], "--") != 0; at++) {
        if (argv[at][0] == '-' || (at == 1 && argc > 2))
            JFR_TRY(asprof_check_word(argv[at], err));
        if (strcmp(argv[at], "-v") == 0)
            argv[at] = version;
        if (strcmp(argv[at], "--jfrsync") == 0 && !(at + 1 < argc && names_settings(argv[at + 1])))
            argv[at] = jfrsync;
    }
    return JFR_OK;
}

static jfr_status read_words(record_settings *s, cli_words words, jfr_error *err)
{
    if (words.count < 1 || words.count > 2 || find_action(words.items[words.count - 1]) >= 0)
        return jfr_fail(err, JFR_INVALID, "expected the id of one process");
    s->process = words.items[words.count - 1];
    int action = words.count == 2 ? find_action(words.items[0]) : ACTION_COLLECT;
    if (action < 0) {
        JFR_TRY(asprof_check_word(words.items[0], err));
        if (jfr_string_starts_with(jfr_string_of(words.items[0]), "start,"))
            return jfr_fail(err, JFR_INVALID,
                            "that form is for -agentpath; here each option is a flag, as in "
                            "jfrkit record start --jfrsync --loop 10m -f %%t.jfr PID");
        return jfr_fail(err, JFR_INVALID,
                        "'%s' is none of start, stop, dump and status; the process comes last, a "
                        "file after -f, and a JDK's settings as default, profile or a .jfc",
                        words.items[0]);
    }
    s->action = (record_action)action;
    return JFR_OK;
}

static jfr_status check_usage(const record_settings *s, jfr_error *err)
{
    bool starts = s->action == ACTION_COLLECT || s->action == ACTION_START;
    if (!starts && (s->options.size || s->live || s->roots || s->duration_ns >= 0))
        return jfr_fail(err, JFR_INVALID, "what to record is chosen at the start, not with %s",
                        action_names[s->action]);
    if (s->duration_ns >= 0 &&
        (s->duration_ns < NS_PER_SECOND / 1000 || s->duration_ns > 100000000 * NS_PER_SECOND))
        return jfr_fail(err, JFR_INVALID, "--duration takes from 1 ms to three years");
    if (s->last_ns >= 0 && s->action != ACTION_DUMP)
        return jfr_fail(err, JFR_INVALID, "--last goes with dump");
    if (s->last_ns >= 0 &&
        (s->last_ns < NS_PER_SECOND / 1000 || s->last_ns > 100000000 * NS_PER_SECOND))
        return jfr_fail(err, JFR_INVALID, "--last takes from 1 ms to three years");
    if (s->action == ACTION_STATUS && (s->file || s->format))
        return jfr_fail(err, JFR_INVALID, "status writes no file");
    return JFR_OK;
}

static bool shapes_profile(const record_settings *s)
{
    const jfr_convert_opts *c = &s->convert;
    return c->flags || c->title || c->min_width_percent > 0 || c->limit || s->annotates ||
           s->include.count || s->exclude.count;
}

/* With no file named, a command that needs an output prints a text profile. */
static jfr_status choose_output(record_settings *s, jfr_error *err)
{
    bool needs_output = s->action == ACTION_COLLECT || s->last_ns >= 0 ||
                        (s->action != ACTION_START && s->action != ACTION_STATUS &&
                         (s->format || shapes_profile(s)));
    bool is_text = s->file ? jfr_string_ends_with(jfr_string_of(s->file), ".txt") : needs_output;
    if (!s->format && !s->wants_jfr && is_text)
        JFR_TRY(format_of_name(&s->format, "flat", err));
    else if (!s->format && !s->wants_jfr && s->file)
        s->format = format_of_path(s->file);
    if (!s->file && needs_output) {
        if (s->wants_jfr || s->loops)
            return jfr_fail(err, JFR_INVALID, "name the output with -f FILE");
        s->file = "-";
        if (s->action == ACTION_COLLECT && s->duration_ns < 0)
            s->duration_ns = TEXT_DURATION_NS;
    }
    if (s->action == ACTION_START && (s->format || (s->file && strcmp(s->file, "-") == 0)))
        return jfr_fail(err, JFR_INVALID, "start needs a JFR file; give %s %s to stop or dump",
                        s->file ? "-f" : "-o", s->file ? s->file : s->format->name);
    return JFR_OK;
}

/* Checked now, so that wrong usage does not wait for the end of the recording. */
static jfr_status complete_conversion(record_settings *s, jfr_error *err)
{
    if (!s->format) {
        if (shapes_profile(s))
            diagnose_note(console_listener(), "ignored-option",
                          "a recording keeps every stack whole: give the options that shape a "
                          "profile to jfr2flame, or with -o to stop or dump");
        return JFR_OK;
    }
    jfr_convert_opts *convert = &s->convert;
    convert->format = s->format->name;
    convert->include = (jfr_text_list){s->include.items, s->include.count};
    convert->exclude = (jfr_text_list){s->exclude.items, s->exclude.count};
    if (strcmp(convert->format, "collapsed") == 0 && !s->annotates)
        convert->flags |= JFR_CONVERT_NO_SUFFIX;
    if ((s->live || s->roots || strstr(jfr_buffer_text(&s->options), ",existing")) &&
        (s->format->traits & FORMAT_ONE_KIND))
        convert->kinds = "live";
    jfr_dataset_opts input =
        JFR_DATASET_OPTS(.inputs = &(jfr_input){.path = "-"}, .input_count = 1);
    return conversion_init(&(conversion){0}, &input, convert, s->file, err);
}

static jfr_status complete(record_settings *s, cli_words words, jfr_error *err)
{
    JFR_TRY(read_words(s, words, err));
    JFR_TRY(check_usage(s, err));
    JFR_TRY(choose_output(s, err));
    return complete_conversion(s, err);
}

bool record_settings_parse(record_settings *s, int argc, char **argv, int *exit_status)
{
    *s = (record_settings){.duration_ns = -1, .last_ns = -1, .convert = JFR_CONVERT_OPTS()};
    const cli_option options[] = {
        OPTION_TEXT("file", 'f', "FILE", &s->file,
                    "Write this file: .jfr, alone or with .gz, .lz4, .zst or .xz, or any of "
                    "jfr2flame's, such as .html (default: a text profile on standard output)"),
        OPTION("output", 'o', "FORMAT", read_format, record_settings, s,
               "jfr, or any of jfr2flame's, such as flat, flat=N, traces, collapsed or html "
               "(default: by the file's name)"),
        OPTION_DURATION("duration", 'd', "SECONDS", &s->duration_ns,
                        "Stop after this time (default: at Ctrl-C or at stop; 60 with no file)"),
        OPTION_DURATION("last", 0, "TIME", &s->last_ns,
                        "With dump: only this much of the recent past, across a loop's files"),
        OPTION_TEXT(
            "agent", 0, "PATH", &s->library,
            "Use this libjfrkit-agent.so (default: the one that the JVM has loaded, or else "
            "the one installed with jfrkit)"),
        OPTION_HEADING("What to record (default: CPU time)"),
        FORWARD("event", 'e', "EVENT",
                "cpu, cpu-clock (perf events), wall, alloc, lock or nativemem"),
        FORWARD("interval", 'i', "INTERVAL",
                "Between samples of that event (default for cpu: 10ms)"),
        FORWARD("alloc", 0, "BYTES", "Allocations, one sample in so many bytes, such as 512k"),
        OPTION_FLAG("live", 0, &s->live, "Objects that outlive a garbage collection"),
        OPTION_FLAG("roots", 0, &s->roots,
                    "The same, with their paths to GC roots; pauses the JVM"),
        FORWARD_FLAG("existing", "As --roots, and also the objects that are already on the heap"),
        FORWARD("wall", 0, "TIME", "All threads, running or not, at this interval, such as 50ms"),
        FORWARD("lock", 0, "TIME", "Contended locks, at this threshold, such as 10us"),
        FORWARD("nativemem", 0, "BYTES", "malloc and free, one sample in so many bytes"),
        FORWARD_FLAG("all",
                     "CPU time, wall clock, allocations, live objects, locks and native memory"),
        OPTION("jfrsync", 0, "SETTINGS", read_jfrsync, record_settings, s,
               "Run the JDK's recorder too, for its GC, JIT and I/O events: default (also with no "
               "value), profile, a .jfc file, or +EVENT+EVENT"),
        OPTION_HEADING("Details"),
        FORWARD_AS("live", "live-interval", 0, "BYTES",
                   "As --live, with one sample in so many bytes (default: as --alloc, or 512k)"),
        FORWARD("oldobjects", 0, "N", "Keep at most N surviving samples (default: 1024)"),
        FORWARD("snapshot", 0, "TIME", "Write the survivors this often (default: 60s)"),
        FORWARD("rootspause", 0, "TIME", "End the search for roots after this time (default: 3s)"),
        FORWARD("rootsmemory", 0, "BYTES", "Or when it uses this much memory (default: 256m)"),
        FORWARD("evidence", 0, "LIST",
                "Snapshots before the end: none, or some of heap+oom+direct+container+signal "
                "(default: all)"),
        FORWARD("heapfull", 0, "PERCENT", "The heap counts as nearly full from here (default: 80)"),
        FORWARD("cstack", 0, "MODE", "Native frames: vm (default), vmx, dwarf, fp or no"),
        FORWARD("jstackdepth", 'j', "N", "Keep at most N frames of a stack (default: 2048)"),
        FORWARD("chunksize", 0, "BYTES", "Begin a new chunk at this size (default: 100m)"),
        FORWARD("chunktime", 0, "TIME",
                "Or after this time (default: 1h, and 1m with --maxage or --maxsize)"),
        FORWARD("loop", 0, "TIME", "Begin a new file this often; FILE needs %t or %n"),
        FORWARD("maxage", 0, "TIME", "With --loop: delete this recording's files that are older"),
        FORWARD("maxsize", 0, "BYTES", "With --loop: delete its oldest files beyond this size"),
        OPTION_HEADING("Shaping a profile (not for JFR files)"),
        CONVERT_FLAG("total", 0, JFR_CONVERT_TOTAL, "Add up time or bytes, not samples"),
        CONVERT_FLAG("threads", 't', JFR_CONVERT_THREADS, "Put each stack under its thread"),
        CONVERT_FLAG("simple", 's', JFR_CONVERT_SIMPLE, "Leave out packages"),
        CONVERT_FLAG("norm", 'n', JFR_CONVERT_NORM, "Name hidden classes without their addresses"),
        CONVERT_FLAG("dot", 0, JFR_CONVERT_DOT, "Write java.lang.String for java/lang/String"),
        OPTION_FLAG("ann", 'a', &s->annotates, "Put _[j] and the like into collapsed text"),
        OPTION("include", 'I', "PATTERN", read_frame_pattern, option_list, &s->include,
               "Keep only stacks with such a frame; * matches anything. Repeatable"),
        OPTION("exclude", 'X', "PATTERN", read_frame_pattern, option_list, &s->exclude,
               "Leave out such stacks; repeatable"),
        OPTION_COUNT("limit", 0, "N", &s->convert.limit,
                     "The most rows of flat, or stacks of traces"),
        OPTION_TEXT("title", 0, "TEXT", &s->convert.title, "The page's title"),
        OPTION_NUMBER("minwidth", 0, "PERCENT", &s->convert.min_width_percent,
                      "Leave out frames narrower than this"),
        CONVERT_FLAG("reverse", 0, JFR_CONVERT_REVERSE, "Merge stacks from the leaf"),
        CONVERT_FLAG("inverted", 0, JFR_CONVERT_INVERTED, "Draw the other way up"),
        {0},
    };
    const cli_command command = {
        .name = "jfrkit record",
        .usage = "[options] [-f FILE] PROCESS\nstart [options] PROCESS\n"
                 "dump|stop [-f FILE] [-o FORMAT] PROCESS\nstatus PROCESS",
        .summary =
            "Profiles a running JVM, given by its id, by its main class or jar, or as jps if it is "
            "the only one. The first form waits for the end of the recording. With start it goes "
            "on in the background; dump and stop bring its file up to date, and with -f or -o "
            "also copy or convert it.",
        .options = options,
        .epilogue =
            "Examples:\n"
            "  jfrkit record -d 10 shop.jar\n"
            "  jfrkit record -d 30 -f cpu.html 4242\n"
            "  jfrkit record -d 600 --alloc 512k --live --roots -f heap.jfr 4242\n"
            "  jfrkit record start --jfrsync --loop 10m --maxage 1d -f /var/tmp/%t.jfr 4242\n"
            "  jfrkit record dump --last 5m -f incident.jfr 4242\n",
    };
    cli_words words;
    jfr_error err;
    console_start(command.name);
    jfr_status status = prepare_arguments(argc, argv, &err);
    if (status == JFR_OK && !cli_parse(&command, argc, argv, &words, exit_status))
        return false;
    if (status == JFR_OK)
        status = complete(s, words, &err);
    if (status != JFR_OK)
        *exit_status = console_finish(status, &err);
    return status == JFR_OK;
}

void record_settings_free(record_settings *s)
{
    JFR_VEC_FOR_EACH (pattern, &s->include)
        free((void *)*pattern);
    JFR_VEC_FOR_EACH (pattern, &s->exclude)
        free((void *)*pattern);
    jfr_vec_free(&s->include);
    jfr_vec_free(&s->exclude);
    jfr_buffer_free(&s->options);
}
