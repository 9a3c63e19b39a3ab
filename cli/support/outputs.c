#include "cli/support/outputs.h"

#include "base/text.h"
#include "cli/support/console.h"

#include <jfrkit/reader.h>

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_UNFINISHED_FILES = 4096
};

/* Temporary names, on file systems that need them. Whoever takes a name out owns it. */
static struct {
    _Atomic(const jfr_output *) output;
    _Atomic(char *) name;
} unfinished[MOST_UNFINISHED_FILES];

static void remove_unfinished_and_die(int signal_number)
{
    for (size_t at = 0; at < MOST_UNFINISHED_FILES; at++) {
        char *name = atomic_exchange(&unfinished[at].name, NULL);
        if (name)
            unlink(name);
    }
    raise(signal_number);
}

static void catch_fatal_signals(void)
{
    static const int signals[] = {SIGHUP, SIGINT, SIGTERM};
    struct sigaction old,
        cleanup = {.sa_handler = remove_unfinished_and_die, .sa_flags = SA_RESETHAND};
    for (size_t at = 0; at < JFR_COUNT_OF(signals); at++) {
        /* Leave alone what nohup ignores, and what the command handles itself. */
        if (sigaction(signals[at], NULL, &old) == 0 && old.sa_handler == SIG_DFL)
            sigaction(signals[at], &cleanup, NULL);
    }
}

static void remember_unfinished(const jfr_output *output)
{
    const char *name = jfr_output_temporary_name(output);
    for (size_t at = 0; name && at < MOST_UNFINISHED_FILES; at++) {
        const jfr_output *none = NULL;
        if (atomic_compare_exchange_strong(&unfinished[at].output, &none, output)) {
            atomic_store(&unfinished[at].name, strdup(name));
            catch_fatal_signals();
            return;
        }
    }
}

/* MOST_UNFINISHED_FILES if it is not there. */
static size_t find_unfinished(const jfr_output *output)
{
    size_t at = jfr_output_temporary_name(output) ? 0 : MOST_UNFINISHED_FILES;
    while (at < MOST_UNFINISHED_FILES && atomic_load(&unfinished[at].output) != output)
        at++;
    return at;
}

static bool stat_path(const char *path, int standard_fd, struct stat *info)
{
    return (strcmp(path, "-") == 0 ? fstat(standard_fd, info) : stat(path, info)) == 0;
}

static bool lies_below(const char *file, const char *directory)
{
    char *real_file = realpath(file, NULL), *real_directory = realpath(directory, NULL);
    size_t length = real_directory ? strlen(real_directory) : 0;
    bool below = real_file && length && strncmp(real_file, real_directory, length) == 0 &&
                 (length == 1 || real_file[length] == '/');
    free(real_file);
    free(real_directory);
    return below;
}

static bool is_recording_file(const char *path)
{
    char start[16];
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    ssize_t size = read(fd, start, sizeof start);
    close(fd);
    return size > 0 && jfr_is_recording(start, (size_t)size);
}

jfr_status cli_check_not_an_input(const char *path, cli_words inputs, jfr_error *err)
{
    struct stat output, input;
    if (!stat_path(path, STDOUT_FILENO, &output) || !S_ISREG(output.st_mode))
        return JFR_OK;
    for (size_t at = 0; at < inputs.count; at++) {
        const char *name = inputs.items[at];
        if (!stat_path(name, STDIN_FILENO, &input))
            continue;
        if (input.st_dev == output.st_dev && input.st_ino == output.st_ino)
            return jfr_fail(err, JFR_INVALID, "the output %s would overwrite the input %s", path,
                            name);
        if (S_ISDIR(input.st_mode) && lies_below(path, name) && is_recording_file(path))
            return jfr_fail(err, JFR_INVALID, "the output %s would overwrite an input in %s", path,
                            name);
    }
    return JFR_OK;
}

jfr_status cli_output_open(jfr_output **out, const char *path, cli_words inputs,
                           cli_output_opts opts, jfr_error *err)
{
    *out = NULL;
    if (!*path)
        return jfr_fail(err, JFR_INVALID, "the output's name is empty");
    JFR_TRY(cli_check_not_an_input(path, inputs, err));
    if ((strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0) && isatty(STDOUT_FILENO)) {
        if (opts.binary || opts.file.codec != JFR_CODEC_NONE)
            return jfr_fail(err, JFR_INVALID,
                            "the output is binary and standard output is a terminal; "
                            "name a file or redirect it");
        console_hide_progress();
    }
    JFR_TRY(jfr_output_open(out, path, opts.file, err));
    remember_unfinished(*out);
    return JFR_OK;
}

jfr_status cli_output_close(jfr_output *output, jfr_status status, uint64_t *bytes_written,
                            jfr_error *err)
{
    if (!output)
        return status;
    size_t slot = find_unfinished(output);
    if (slot < MOST_UNFINISHED_FILES) {
        /* The slot stays taken, but not under an address that a new output may get. */
        atomic_store(&unfinished[slot].output, (const jfr_output *)(const void *)unfinished);
    }
    if (status == JFR_OK)
        status = jfr_output_commit(output, bytes_written, err);
    else
        jfr_output_abandon(output);
    if (slot < MOST_UNFINISHED_FILES) {
        free(atomic_exchange(&unfinished[slot].name, NULL));
        atomic_store(&unfinished[slot].output, NULL);
    }
    return status;
}

jfr_status cli_make_directory(const char *path, jfr_error *err)
{
    char *parents = strdup(path);
    if (!parents)
        return jfr_fail_nomem(err);
    for (char *slash = parents; *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(parents, 0777);
        *slash = '/';
    }
    free(parents);
    int os_error = mkdir(path, 0777) == 0 ? 0 : errno;
    struct stat info;
    if (stat(path, &info) == 0 && S_ISDIR(info.st_mode))
        return JFR_OK;
    return jfr_fail_os(err, os_error, "cannot make the directory %s", path);
}
