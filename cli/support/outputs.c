#include "cli/support/outputs.h"

#include "base/same_file.h"
#include "base/text.h"
#include "cli/support/console.h"
#include "convert/inputs/content.h"

#include <jfrkit/reader.h>

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAX_UNFINISHED_FILES = 4096,
    MAX_OPEN_PARTS = 32,
};

/* Temporary names, on file systems that need them. Whoever takes a name out owns it. */
static struct {
    _Atomic(const jfr_output *) output;
    _Atomic(char *) name;
} unfinished[MAX_UNFINISHED_FILES];

static const int fatal_signals[] = {SIGHUP, SIGINT, SIGTERM};

static void remove_unfinished_and_die(int signal_number)
{
    for (size_t at = 0; at < MAX_UNFINISHED_FILES; at++) {
        char *name = atomic_exchange(&unfinished[at].name, NULL);
        if (name)
            unlink(name);
    }
    raise(signal_number);
}

static void catch_fatal_signals(void)
{
    struct sigaction old,
        cleanup = {.sa_handler = remove_unfinished_and_die, .sa_flags = SA_RESETHAND};
    for (size_t at = 0; at < JFR_COUNT_OF(fatal_signals); at++) {
        /* Leave alone what nohup ignores, and what the command handles itself. */
        if (sigaction(fatal_signals[at], NULL, &old) == 0 && old.sa_handler == SIG_DFL)
            sigaction(fatal_signals[at], &cleanup, NULL);
    }
}

static void remember_unfinished(const jfr_output *output)
{
    const char *name = jfr_output_temporary_name(output);
    for (size_t at = 0; name && at < MAX_UNFINISHED_FILES; at++) {
        const jfr_output *none = NULL;
        if (atomic_compare_exchange_strong(&unfinished[at].output, &none, output)) {
            atomic_store(&unfinished[at].name, strdup(name));
            catch_fatal_signals();
            return;
        }
    }
}

/* MAX_UNFINISHED_FILES if it is not there. */
static size_t find_unfinished(const jfr_output *output)
{
    size_t at = jfr_output_temporary_name(output) ? 0 : MAX_UNFINISHED_FILES;
    while (at < MAX_UNFINISHED_FILES && atomic_load(&unfinished[at].output) != output)
        at++;
    return at;
}

static void forget_unfinished(size_t slot)
{
    if (slot < MAX_UNFINISHED_FILES) {
        free(atomic_exchange(&unfinished[slot].name, NULL));
        atomic_store(&unfinished[slot].output, NULL);
    }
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

jfr_status cli_check_not_an_input(const char *path, cli_words inputs, jfr_error *err)
{
    struct stat output, input;
    if (!stat_path(path, STDOUT_FILENO, &output) || !S_ISREG(output.st_mode))
        return JFR_OK;
    for (size_t at = 0; at < inputs.count; at++) {
        const char *name = inputs.items[at];
        if (!stat_path(name, STDIN_FILENO, &input))
            continue;
        if (jfr_is_same_file(&input, &output))
            return jfr_fail(err, JFR_INVALID, "the output %s would overwrite the input %s", path,
                            name);
        if (S_ISDIR(input.st_mode) && lies_below(path, name) &&
            probe_file(path) == CONTENT_RECORDING)
            return jfr_fail(err, JFR_INVALID, "the output %s would overwrite an input in %s", path,
                            name);
    }
    return JFR_OK;
}

jfr_status cli_check_not_a_recording(const char *path, jfr_error *err)
{
    if (jfr_output_descriptor(path) < 0 && probe_file(path) == CONTENT_RECORDING)
        return jfr_fail(err, JFR_INVALID, "the output %s is a recording, and would be lost", path);
    return JFR_OK;
}

jfr_status cli_check_not_being_recorded(const char *path, jfr_error *err)
{
    struct stat info;
    if (jfr_output_descriptor(path) >= 0 || stat(path, &info) != 0 || !S_ISREG(info.st_mode))
        return JFR_OK;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return JFR_OK;
    bool is_locked = flock(fd, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    close(fd);
    return is_locked ? jfr_fail(err, JFR_IO, "a recording is still writing %s", path) : JFR_OK;
}

jfr_status cli_check_ending(const char *path, jfr_error *err)
{
    static const char *const unwritten[] = {".zip", ".bz2", ".7z", ".tgz", ".tar"};
    jfr_string name = jfr_string_of(path);
    if (jfr_codec_of_name(path) != JFR_CODEC_NONE)
        cut_compression(&name);
    for (size_t at = 0; at < JFR_COUNT_OF(unwritten); at++) {
        if (cut_ending(&name, unwritten[at]))
            return jfr_fail(
                err, JFR_INVALID,
                "%s: a compressed output must end in .gz, .lz4, .zst or .xz, and is no archive",
                path);
    }
    return JFR_OK;
}

jfr_status cli_output_open(jfr_output **out, const char *path, cli_words inputs,
                           cli_output_opts opts, jfr_error *err)
{
    *out = NULL;
    if (!*path)
        return jfr_fail(err, JFR_INVALID, "the output's name is empty");
    JFR_TRY(cli_check_ending(path, err));
    JFR_TRY(cli_check_not_an_input(path, inputs, err));
    if (jfr_output_descriptor(path) == STDOUT_FILENO && isatty(STDOUT_FILENO)) {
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
    if (slot < MAX_UNFINISHED_FILES) {
        /* The slot stays taken, but not under an address that a new output may get. */
        atomic_store(&unfinished[slot].output, (const jfr_output *)(const void *)unfinished);
    }
    if (status == JFR_OK)
        status = jfr_output_commit(output, bytes_written, err);
    else
        jfr_output_abandon(output);
    forget_unfinished(slot);
    return status;
}

static jfr_status finish_output(jfr_output *output, jfr_error *err)
{
    bool had_name = jfr_output_temporary_name(output) != NULL;
    jfr_status status = jfr_output_finish(output, err);
    if (!had_name)
        remember_unfinished(output);
    return status;
}

jfr_status cli_output_set_aside(cli_output_set *set, jfr_output *output, jfr_error *err)
{
    if (!jfr_vec_push(set, output))
        return cli_output_close(output, jfr_fail_nomem(err), NULL, err);
    /* An open file has no name for SIGKILL to leave behind, but descriptors are limited. */
    bool stays_open = set->count <= MAX_OPEN_PARTS && jfr_output_write(output, "", 0);
    return stays_open ? JFR_OK : finish_output(output, err);
}

jfr_status cli_output_set_close(cli_output_set *set, jfr_status status, jfr_error *err)
{
    for (size_t at = 0; status == JFR_OK && at < set->count; at++)
        status = finish_output(set->items[at], err);
    /* Only renaming is left, which a signal must not stop halfway. */
    sigset_t fatal, former;
    sigemptyset(&fatal);
    for (size_t at = 0; at < JFR_COUNT_OF(fatal_signals); at++)
        sigaddset(&fatal, fatal_signals[at]);
    pthread_sigmask(SIG_BLOCK, &fatal, &former);
    JFR_VEC_FOR_EACH (output, set)
        forget_unfinished(find_unfinished(*output));
    if (status == JFR_OK) {
        status = jfr_output_commit_all(set->items, set->count, err);
    } else {
        JFR_VEC_FOR_EACH (output, set)
            jfr_output_abandon(*output);
    }
    pthread_sigmask(SIG_SETMASK, &former, NULL);
    jfr_vec_free(set);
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
