#include "cli/record/delivery.h"

#include "base/text.h"
#include "cli/support/outputs.h"

#include <errno.h>
#include <libgen.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *const staged_names[] = {
    [JFR_CODEC_NONE] = "recording.jfr",    [JFR_CODEC_GZIP] = "recording.jfr.gz",
    [JFR_CODEC_LZ4] = "recording.jfr.lz4", [JFR_CODEC_ZSTD] = "recording.jfr.zst",
    [JFR_CODEC_XZ] = "recording.jfr.xz",
};

bool is_page(const char *path)
{
    return jfr_string_ends_with(jfr_string_of(path), ".html");
}

jfr_status put_file_option(jfr_buffer *command, const char *path, jfr_error *err)
{
    char folder[PATH_MAX] = "";
    if (path[0] != '/' && !getcwd(folder, sizeof folder))
        return jfr_fail_os(err, errno, "cannot write %s", path);
    if (strchr(folder, ',') || strchr(path, ','))
        return jfr_fail(err, JFR_INVALID, "the agent cannot take a path with a comma in it");
    jfr_buffer_put_text(command, ",file=");
    for (const char *at = folder; *at; at++)
        jfr_buffer_put(command, *at == '%' ? "%%" : at, *at == '%' ? 2 : 1);
    jfr_buffer_printf(command, "%s%s", folder[0] ? "/" : "", path);
    return JFR_OK;
}

static bool jvm_can_write(const target *jvm, const char *path)
{
    char copy[PATH_MAX], folder[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    bool special = strcmp(path, "-") == 0 || strncmp(path, "/dev/", 5) == 0;
    return !special && !is_page(path) && jvm->uid == geteuid() && !strchr(path, ',') &&
           realpath(dirname(copy), folder) && !strchr(folder, ',') && target_shares(jvm, folder);
}

static jfr_status open_output(jfr_output **output, const char *path, jfr_error *err)
{
    /* Durable, since the staged recording is removed next. */
    cli_output_opts opts = {.file = {.durable = true}, .binary = true};
    return cli_output_open(output, path, (cli_words){0}, opts, err);
}

jfr_status delivery_plan(delivery *d, const remote *agent, const char *path, const char *source,
                         jfr_buffer *command, jfr_error *err)
{
    *d = (delivery){.path = path, .staged = -1};
    if (jvm_can_write(&agent->jvm, path))
        return put_file_option(command, path, err);
    /* Opening a pipe only to close it would end its reader. */
    if (access(path, W_OK) != 0) {
        jfr_output *trial;
        JFR_TRY(open_output(&trial, path, err));
        jfr_output_abandon(trial);
    }
    d->staged_name = staged_names[jfr_codec_of_name(is_page(path) ? source : path)];
    jfr_buffer_printf(command, ",file=%s/%s/%s", agent->jvm.tmp_path, agent->folder_name,
                      d->staged_name);
    return JFR_OK;
}

jfr_status delivery_collect(delivery *d, const remote *agent, jfr_error *err)
{
    return d->staged_name ? remote_open_file(agent, d->staged_name, &d->staged, err) : JFR_OK;
}

static jfr_status copy_out(const delivery *d, jfr_error *err)
{
    struct stat staged;
    if (fstat(d->staged, &staged) == 0 && staged.st_size == 0)
        return jfr_fail(err, JFR_IO, "nothing was recorded, so %s is left as it was", d->path);
    JFR_TRY(cli_check_not_being_recorded(d->path, err));
    jfr_output *output;
    JFR_TRY(open_output(&output, d->path, err));
    char piece[1 << 16];
    ssize_t got;
    do {
        got = read(d->staged, piece, sizeof piece);
    } while (got > 0 && jfr_output_write(output, piece, (size_t)got));
    jfr_status status = got < 0 ? jfr_fail_os(err, errno, "cannot read the recording") : JFR_OK;
    return cli_output_close(output, status, NULL, err);
}

/* By jfr2flame itself, so that the page is the very one that it would make. */
static jfr_status make_page(const delivery *d, pid_t pid, jfr_error *err)
{
    char program[PATH_MAX], title[32];
    if (!find_beside_program("jfr2flame", program))
        return jfr_fail(err, JFR_IO, "jfr2flame is not installed with this program");
    snprintf(title, sizeof title, "Process %d", pid);
    char *const words[] = {program, "--title", title, "--out", (char *)d->path, "-", NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, d->staged, STDIN_FILENO);
    pid_t child;
    int cause = posix_spawn(&child, program, &actions, NULL, words, environ), ending = 0;
    posix_spawn_file_actions_destroy(&actions);
    if (cause || waitpid(child, &ending, 0) < 0)
        return jfr_fail_os(err, cause ? cause : errno, "cannot run %s", program);
    return ending == 0 ? JFR_OK : jfr_fail(err, JFR_IO, "jfr2flame has failed");
}

jfr_status delivery_finish(delivery *d, remote *agent, jfr_error *err)
{
    if (d->staged < 0)
        return JFR_OK;
    jfr_status status = is_page(d->path) ? make_page(d, agent->jvm.pid, err) : copy_out(d, err);
    close(d->staged);
    d->staged = -1;
    if (status == JFR_OK || err->os_error == EPIPE)
        return status;
    jfr_error cause = *err;
    agent->keeps_files = true;
    return jfr_fail(err, status, "%s; the recording is in %s/%s/%s of process %d", cause.message,
                    agent->jvm.tmp_path, agent->folder_name, d->staged_name, agent->jvm.pid);
}
