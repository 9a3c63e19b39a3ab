/* jfrkit shrink. */
#include "shrink/shrink.h"
#include "base/decompress.h"
#include "base/same_file.h"
#include "base/text.h"
#include "cli/support/cli.h"
#include "shrink/filters.h"

#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    option_list events, categories, threads;
} filter_options;

typedef struct {
    filter_options include, exclude;
    jfr_shrink_opts filters;
    jfr_dataset_opts input;
    int64_t join_bytes; /* Negative if not given. */
    bool dry_run, force, all_types;
} shrink_settings;

typedef struct {
    const shrink_settings *settings;
    cli_words inputs;
    const char *path; /* Of the output. NULL in a dry run without one. */
    jfr_codec codec;
    bool replaces_input;
    struct stat replaced; /* If replaces_input. */
    size_report sizes;
    uint64_t file_bytes;
} shrink_job;

static const char EXAMPLES[] =
    "Examples:\n"
    "  jfrkit shrink app.jfr small.jfr\n"
    "  jfrkit shrink --dry-run app.jfr\n"
    "  jfrkit shrink --redact --last-old-objects app.jfr for-support.jfr.gz\n"
    "  jfrkit shrink --from -5m --include-categories GC app.jfr gc.jfr\n"
    "  jfrkit shrink repository/2026_01_31_09_00_00_4242 rescued.jfr\n";

/* ---- Guarding what is there ---- */

static bool names_file(const char *path, const struct stat *file)
{
    struct stat other;
    int result = strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &other) : stat(path, &other);
    return result == 0 && jfr_is_same_file(&other, file);
}

static jfr_status check_output(shrink_job *job, jfr_error *err)
{
    const shrink_settings *settings = job->settings;
    if (strcmp(job->path, "-") == 0 || stat(job->path, &job->replaced) != 0)
        return JFR_OK;
    for (size_t at = 0; at < job->inputs.count; at++) { /* Or the advice below could cost a file. */
        const char *input = job->inputs.items[at];
        if (strcmp(input, "-") != 0 && access(input, F_OK) != 0)
            return jfr_fail_os(err, errno, "cannot read %s", input);
    }
    if (settings->dry_run) {
        diagnose_note(console_listener(), "ignored-input",
                      "%s stands for the output, and is not read", job->path);
        return JFR_OK;
    }
    if (S_ISDIR(job->replaced.st_mode))
        return jfr_fail(err, JFR_INVALID, "the output %s is a directory", job->path);
    if (!S_ISREG(job->replaced.st_mode) || jfr_output_descriptor(job->path) >= 0)
        return JFR_OK;
    bool is_named_twice = false;
    for (size_t at = 0; at < job->inputs.count; at++) {
        job->replaces_input |= names_file(job->inputs.items[at], &job->replaced);
        is_named_twice |= strcmp(job->inputs.items[at], job->path) == 0;
    }
    if (settings->force)
        return JFR_OK;
    /* *.jfr may end in a link to one of the other files. */
    if (!job->replaces_input || (job->inputs.count > 1 && !is_named_twice))
        return jfr_fail(err, JFR_INVALID,
                        "%s exists, and as the last argument it is the output; name a new file "
                        "after it, or replace it with --force",
                        job->path);
    JFR_TRY(cli_check_not_being_recorded(job->path, err));
    if ((filters_are_set(&settings->filters) || settings->input.from || settings->input.to))
        return jfr_fail(err, JFR_INVALID,
                        "%s is an input, and would lose what the filters leave out; name another "
                        "output, or use --force",
                        job->path);
    return JFR_OK;
}

static jfr_status check_before_replacing_input(const shrink_job *job, jfr_error *err)
{
    struct stat now;
    if (stat(job->path, &now) != 0 || now.st_size != job->replaced.st_size ||
        now.st_mtim.tv_sec != job->replaced.st_mtim.tv_sec ||
        now.st_mtim.tv_nsec != job->replaced.st_mtim.tv_nsec)
        return jfr_fail(err, JFR_IO, "%s changed while it was read, and is left as it is",
                        job->path);
    if (console_saw_damage() && !job->settings->force)
        return jfr_fail(err, JFR_CORRUPT,
                        "%s is left as it is, since an input is damaged; name another output, or "
                        "use --force",
                        job->path);
    return JFR_OK;
}

/* A file that is shrunk in place stays compressed, also where its name does not say that it is. */
static jfr_status keep_compression(shrink_job *job, jfr_error *err)
{
    uint8_t start[16];
    int fd = open(job->path, O_RDONLY | O_CLOEXEC);
    ssize_t size = fd < 0 ? -1 : read(fd, start, sizeof start);
    int os_error = errno;
    if (fd >= 0)
        close(fd);
    if (size < 0)
        return jfr_fail_os(err, os_error, "cannot read %s", job->path);
    job->codec = jfr_codec_of_content(start, (size_t)size);
    if (job->codec == JFR_CODEC_BZIP2) /* It is only read. */
        job->codec = JFR_CODEC_XZ;
    return JFR_OK;
}

/* ---- Writing ---- */

static jfr_status open_output(const shrink_job *job, jfr_output **output, jfr_error *err)
{
    cli_output_opts opts = {.file = {.codec = job->codec, .durable = job->replaces_input},
                            .binary = true};
    cli_words guarded = job->replaces_input ? (cli_words){0} : job->inputs;
    return cli_output_open(output, job->settings->dry_run ? "/dev/null" : job->path, guarded, opts,
                           err);
}

static jfr_status write_recording(shrink_job *job, jfr_error *err)
{
    const shrink_settings *settings = job->settings;
    jfr_shrink_opts options = settings->filters;
    options.join_bytes = (uint64_t)JFR_MAX(settings->join_bytes, 0);
    options.flags |= settings->join_bytes == 0 ? JFR_SHRINK_NO_JOIN : 0;
    jfr_dataset_opts inputs = settings->input;
    jfr_output *output = NULL;
    jfr_status status = cli_set_inputs(&inputs, job->inputs, err);
    if (status == JFR_OK)
        status = open_output(job, &output, err);
    if (status == JFR_OK)
        status = shrink_into(&inputs, &options, output, job->codec, &job->sizes, err);
    free((void *)inputs.inputs);
    if (status == JFR_OK && job->replaces_input)
        status = check_before_replacing_input(job, err);
    return cli_output_close(output, status, &job->file_bytes, err);
}

static jfr_status print_table(const shrink_job *job, jfr_error *err)
{
    jfr_buffer text = {0};
    sizes_put_table(&job->sizes, job->settings->all_types, &text);
    if (job->codec != JFR_CODEC_NONE)
        sizes_put_line("Compressed",
                       &(size_line){{0, job->sizes.chunks.before.bytes}, {0, job->file_bytes}},
                       &text);
    struct stat output;
    bool stdout_is_taken =
        !job->settings->dry_run && (strcmp(job->path, "-") == 0 ||
                                    (fstat(STDOUT_FILENO, &output) == 0 &&
                                     !S_ISCHR(output.st_mode) && names_file(job->path, &output)));
    int os_error = text.failed ? ENOMEM
                               : jfr_write_fully(stdout_is_taken ? STDERR_FILENO : STDOUT_FILENO,
                                                 text.data, text.size);
    jfr_buffer_free(&text);
    return os_error ? jfr_fail_os(err, os_error, "cannot write the table") : JFR_OK;
}

/* Left to itself, glibc comes to keep freed chunks in its arenas: half as much memory again. */
static void return_large_blocks_at_once(void)
{
#ifdef M_MMAP_THRESHOLD
    mallopt(M_MMAP_THRESHOLD, 2 << 20);
#endif
}

static jfr_status run(const shrink_settings *settings, cli_words words, jfr_error *err)
{
    if (words.count < (settings->dry_run ? 1 : 2))
        return jfr_fail(err, JFR_INVALID, words.count ? "no output is named" : "no input is named");

    shrink_job job = {.settings = settings, .inputs = words};
    if (words.count > 1) {
        job.path = words.items[--job.inputs.count];
        job.codec = jfr_codec_of_name(job.path);
        JFR_TRY(check_output(&job, err));
        if (job.replaces_input && job.codec == JFR_CODEC_NONE)
            JFR_TRY(keep_compression(&job, err));
    }
    return_large_blocks_at_once();
    jfr_status status = write_recording(&job, err);
    if (status == JFR_OK && (settings->dry_run || !console_notes_are_hidden()))
        status = print_table(&job, err);
    sizes_free(&job.sizes);
    return status;
}

static jfr_text_list as_filters(option_list list)
{
    return (jfr_text_list){list.items, list.count};
}

static void free_filter_options(filter_options *options)
{
    jfr_vec_free(&options->events);
    jfr_vec_free(&options->categories);
    jfr_vec_free(&options->threads);
}

int shrink_command(int argc, char **argv)
{
    shrink_settings s = {.filters = JFR_SHRINK_OPTS(), .join_bytes = -1};
    const cli_option options[] = {
        OPTION_FLAG("dry-run", 'n', &s.dry_run, "Only print where the bytes are and would be"),
        OPTION_FLAG("all-types", 0, &s.all_types, "List every type, not only the largest"),
        OPTION_FLAG("force", 'f', &s.force, "Replace a file that exists"),
        OPTION_SIZE("join", 0, "SIZE", &s.join_bytes,
                    "Join chunks up to about this size (default: 16m; 0 joins none)"),
        OPTION("jobs", 'j', "N", read_jobs, size_t, &s.input.jobs,
               "Use N threads (default: one per processor, at most 4)"),
        OPTION_BIT("keep-duplicates", 0, &s.input.flags, JFR_DATASET_KEEP_DUPLICATES,
                   "Write a chunk each time it is met, not once"),
        OPTION_HEADING("Leaving things out"),
        OPTION_LIST("include-events", 0, "FILTER", &s.include.events,
                    "Keep only these event types. A filter is names or globs, separated by commas"),
        OPTION_LIST("exclude-events", 0, "FILTER", &s.exclude.events,
                    "Leave out these event types"),
        OPTION_LIST("include-categories", 0, "FILTER", &s.include.categories,
                    "Keep only events in these categories"),
        OPTION_LIST("exclude-categories", 0, "FILTER", &s.exclude.categories,
                    "Leave out events in these categories"),
        OPTION_LIST("include-threads", 0, "FILTER", &s.include.threads,
                    "Keep only the events of these threads"),
        OPTION_LIST("exclude-threads", 0, "FILTER", &s.exclude.threads,
                    "Leave out the events of these threads"),
        OPTION_BIT("sampled-threads", 0, &s.filters.flags, JFR_SHRINK_SAMPLED_THREADS,
                   "Count a CPU or wall-clock sample as an event of the thread that was sampled"),
        TIME_RANGE_OPTIONS(&s.input),
        OPTION_BIT("last-old-objects", 0, &s.filters.flags, JFR_SHRINK_LAST_OLD_OBJECTS,
                   "Keep only the old-object samples of each process's latest dump"),
        OPTION_BIT("redact", 0, &s.filters.flags, JFR_SHRINK_REDACT,
                   "Leave out environment variables, system properties, JVM arguments and command "
                   "lines. Paths, thread dumps and messages in other events stay"),
        {0},
    };
    const cli_command command = {
        .name = "jfrkit shrink",
        .usage = "[options] INPUT... OUTPUT\n--dry-run [options] INPUT",
        .summary =
            "Writes the inputs as one small, valid recording. Unless you ask to leave "
            "something out, every event keeps every value. An OUTPUT that ends in .gz, .lz4, "
            ".zst or .xz is compressed. OUTPUT may be an input, which is then replaced at once.",
        .options = options,
        .epilogue = EXAMPLES};
    cli_words words;
    int exit_status;
    if (cli_parse(&command, argc, argv, &words, &exit_status)) {
        s.filters.include_events = as_filters(s.include.events);
        s.filters.exclude_events = as_filters(s.exclude.events);
        s.filters.include_categories = as_filters(s.include.categories);
        s.filters.exclude_categories = as_filters(s.exclude.categories);
        s.filters.include_threads = as_filters(s.include.threads);
        s.filters.exclude_threads = as_filters(s.exclude.threads);
        jfr_error err;
        exit_status = console_finish(run(&s, words, &err), &err);
    }
    free_filter_options(&s.include);
    free_filter_options(&s.exclude);
    return exit_status;
}
