#include "cli/record/delivery.h"

#include "base/text.h"
#include "convert/convert.h"

#include <errno.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const staged_names[] = {
    [JFR_CODEC_NONE] = "recording.jfr",    [JFR_CODEC_GZIP] = "recording.jfr.gz",
    [JFR_CODEC_LZ4] = "recording.jfr.lz4", [JFR_CODEC_ZSTD] = "recording.jfr.zst",
    [JFR_CODEC_XZ] = "recording.jfr.xz",
};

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
    return !special && jvm->uid == geteuid() && !strchr(path, ',') &&
           realpath(dirname(copy), folder) && !strchr(folder, ',') && target_shares(jvm, folder);
}

static jfr_status open_output(jfr_output **output, const char *path, jfr_error *err)
{
    /* Durable, since the staged recording is removed next. */
    cli_output_opts opts = {.file = {.durable = true}, .binary = true};
    return cli_output_open(output, path, (cli_words){0}, opts, err);
}

jfr_status delivery_plan(delivery *d, const remote *agent, const record_settings *s,
                         const char *source, jfr_buffer *command, jfr_error *err)
{
    const char *path = s->file;
    *d = (delivery){.settings = s, .staged = -1};
    if (!s->format && jvm_can_write(&agent->jvm, path))
        return put_file_option(command, path, err);
    if (s->format)
        JFR_TRY(cli_check_not_a_recording(path, err));
    /* Opening a pipe only to close it would end its reader. */
    if (access(path, W_OK) != 0 && !(s->format && strcmp(path, "-") == 0)) {
        jfr_output *trial;
        JFR_TRY(open_output(&trial, path, err));
        jfr_output_abandon(trial);
    }
    d->staged_name = staged_names[jfr_codec_of_name(s->format ? source : path)];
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
        return jfr_fail(err, JFR_IO, "nothing was recorded, so %s is left as it was",
                        d->settings->file);
    JFR_TRY(cli_check_not_being_recorded(d->settings->file, err));
    jfr_output *output;
    JFR_TRY(open_output(&output, d->settings->file, err));
    char piece[1 << 16];
    ssize_t got;
    do {
        got = read(d->staged, piece, sizeof piece);
    } while (got > 0 && jfr_output_write(output, piece, (size_t)got));
    jfr_status status = got < 0 ? jfr_fail_os(err, errno, "cannot read the recording") : JFR_OK;
    return cli_output_close(output, status, NULL, err);
}

static jfr_status open_converted(void *context, const char *path, jfr_output_opts opts,
                                 bool is_binary, jfr_output **out, jfr_error *err)
{
    jfr_status status =
        cli_output_open(out, path, (cli_words){0}, (cli_output_opts){opts, is_binary}, err);
    *(jfr_output **)context = *out;
    return status;
}

static jfr_status close_converted(void *context, jfr_status status, jfr_error *err)
{
    return cli_output_close(*(jfr_output **)context, status, NULL, err);
}

static jfr_status convert_out(const delivery *d, pid_t pid, jfr_error *err)
{
    const record_settings *s = d->settings;
    char path[32], title[32], from[32];
    snprintf(path, sizeof path, "/dev/fd/%d", d->staged);
    snprintf(title, sizeof title, "Process %d", pid);
    /* The agent gives whole chunks. */
    snprintf(from, sizeof from, "-%" PRId64 "ms", s->last_ns / 1000000);
    jfr_dataset_opts inputs =
        JFR_DATASET_OPTS(.inputs = &(jfr_input){.path = path}, .input_count = 1,
                         .from = s->last_ns >= 0 ? from : NULL, .listener = console_listener());
    jfr_convert_opts opts = s->convert;
    opts.title = opts.title ? opts.title : title;
    conversion c;
    JFR_TRY(conversion_init(&c, &inputs, &opts, s->file, err));
    jfr_output *output = NULL;
    return convert_with(&c, s->file, &(output_handler){open_converted, close_converted, &output},
                        err);
}

jfr_status delivery_finish(delivery *d, remote *agent, jfr_error *err)
{
    if (d->staged < 0)
        return JFR_OK;
    jfr_status status =
        d->settings->format ? convert_out(d, agent->jvm.pid, err) : copy_out(d, err);
    close(d->staged);
    d->staged = -1;
    if (status == JFR_OK || err->os_error == EPIPE)
        return status;
    jfr_error cause = *err;
    agent->keeps_files = true;
    return jfr_fail(err, status, "%s; the recording is in %s/%s/%s of process %d", cause.message,
                    agent->jvm.tmp_path, agent->folder_name, d->staged_name, agent->jvm.pid);
}
