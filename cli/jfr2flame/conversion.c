#include "cli/jfr2flame/conversion.h"

#include "cli/jfr2flame/earlier_output.h"
#include "convert/formats/otlp.h"
#include "convert/formats/series.h"
#include "profile/transform/transform.h"

#include <unistd.h>

/* The file being written. With --split, others follow the first. */
typedef struct {
    conversion *conversion;
    jfr_output *output;
    cli_output_set written;
    unsigned part;
    jfr_buffer name;
} output_files;

/* Text is matched as it stands, unless recordings beside it have lines that were not asked for. */
static bool matches_lines(const settings *s, const loaded_profile *loaded)
{
    bool has_unasked_lines = loaded->has_recordings && (s->collect.key_fields & KEY_LINE);
    return s->lines || s->bci || (loaded->has_text && !has_unasked_lines);
}

static jfr_status transform(const conversion *c, loaded_profile *loaded, bool threads,
                            jfr_error *err)
{
    const settings *s = c->settings;
    profile *model = loaded->model;
    bool had_samples = has_samples(model);
    if (s->classify)
        classify_stacks(model);
    frame_filter filter = {{s->include.items, s->include.count},
                           {s->exclude.items, s->exclude.count},
                           threads,
                           matches_lines(s, loaded)};
    JFR_TRY(filter_frames(model, &filter, err));
    if (had_samples && !has_samples(model))
        say(&c->messages, MESSAGE_NOTE,
            "no stack passes --include and --exclude; a pattern must match a frame's whole name, "
            "as in '.*Map[.]put'");
    had_samples = has_samples(model);
    skip_frames(model, (uint64_t)s->skip, threads);
    if (s->grain > 0)
        coarsen_samples(model, s->grain);
    if (had_samples && !has_samples(model))
        say(&c->messages, MESSAGE_NOTE, "nothing is left after --skip and --grain");
    return model->failed ? jfr_fail_nomem(err) : JFR_OK;
}

static jfr_status open_output(output_files *files, const char *path, jfr_error *err)
{
    const conversion *c = files->conversion;
    const output_format *format = c->settings->output_format;
    bool is_gzipped = format->is_gzipped || jfr_codec_of_name(path) == JFR_CODEC_GZIP;
    cli_output_opts opts = {
        .file = {is_gzipped ? JFR_CODEC_GZIP : JFR_CODEC_NONE, JFR_EFFORT_FASTEST},
        .binary =
            format->writer == WRITER_PPROF || (format->writer == WRITER_OTLP && !format->is_json),
    };
    jfr_status status = cli_output_open(&files->output, path, c->inputs, opts, err);
    files->conversion->output_failed |= status != JFR_OK;
    return status;
}

static jfr_status set_output_aside(output_files *files, jfr_error *err)
{
    jfr_status status = cli_output_set_aside(&files->written, files->output, err);
    files->output = NULL;
    files->conversion->output_failed |= status != JFR_OK;
    return status;
}

/* Again, it does nothing. */
static jfr_status close_outputs(output_files *files, jfr_status status, jfr_error *err)
{
    if (status == JFR_OK && files->output)
        status = set_output_aside(files, err);
    cli_output_close(files->output, status, NULL, err);
    files->output = NULL;
    jfr_status closed = cli_output_set_close(&files->written, status, err);
    files->conversion->output_failed |= closed != status;
    return closed;
}

/* app.otlp.gz goes on in app.part2.otlp.gz. */
static const char *name_of_part(output_files *files, unsigned part)
{
    const char *path = files->conversion->output;
    jfr_string stem = stem_of(path);
    stem.size -= jfr_string_ends_with(stem, ".otlp") ? strlen(".otlp") : 0;
    const char *rest =
        stem.data == base_name_of(path).data ? stem.data + stem.size : strchr(path, 0);
    files->name.size = 0;
    jfr_buffer_printf(&files->name, "%.*s.part%u%s", (int)(rest - path), path, part, rest);
    return jfr_buffer_text(&files->name);
}

static jfr_status next_body(void *context, jfr_output **output, jfr_error *err)
{
    output_files *files = context;
    JFR_TRY(set_output_aside(files, err));
    const char *path = name_of_part(files, ++files->part);
    JFR_TRY(files->name.failed ? jfr_fail_nomem(err)
                               : check_replaceable(path, "move it, or name another output", err));
    JFR_TRY(open_output(files, path, err));
    *output = files->output;
    return JFR_OK;
}

static jfr_status write_bodies(output_files *files, profile *model, const format_options *format,
                               jfr_error *err)
{
    const settings *s = files->conversion->settings;
    otlp_options options = {s->output_format->is_json, (uint64_t)s->body_limit,
                            s->split ? next_body : NULL, files};
    JFR_TRY(close_outputs(files, write_otlp(model, format, &options, files->output, err), err));
    if (files->part > 1)
        say(&format->messages, MESSAGE_NOTE, "the profile is split into %u bodies, from %s to %s",
            files->part, files->conversion->output, jfr_buffer_text(&files->name));
    if (s->split && access(name_of_part(files, files->part + 1), F_OK) == 0)
        say(&format->messages, MESSAGE_NOTE, "%s is left from an earlier run",
            jfr_buffer_text(&files->name));
    return JFR_OK;
}

static const char *title_of(const conversion *c, jfr_buffer *title)
{
    jfr_string first = base_name_of(c->inputs.items[0]);
    if (c->settings->format.title || jfr_string_is(first, "-") ||
        jfr_string_starts_with(jfr_string_of(c->inputs.items[0]), "/dev/"))
        return c->settings->format.title;
    jfr_buffer_put_string(title, first);
    if (c->settings->format.diff)
        jfr_buffer_printf(title, " to %.*s", JFR_STRING_ARGS(base_name_of(c->inputs.items[1])));
    else if (c->inputs.count > 1)
        jfr_buffer_printf(title, " and %zu more", c->inputs.count - 1);
    return jfr_buffer_text(title);
}

static jfr_status write_page(const conversion *c, const profile *model, format_options *format,
                             jfr_output *output, jfr_error *err)
{
    if (format->heatmap && model->bucket_ns == 0) {
        say(&c->messages, MESSAGE_NOTE, "the input has no times, so the page has no heatmap");
        format->heatmap = false;
    }
    jfr_buffer title = {0};
    format->title = title_of(c, &title);
    jfr_status status = write_html(model, format, output, err);
    jfr_buffer_free(&title);
    return status;
}

static jfr_status load_and_write(output_files *files, loaded_profile *loaded, jfr_error *err)
{
    const conversion *c = files->conversion;
    JFR_TRY(load_inputs(c, loaded, err));
    format_options format = c->settings->format;
    format.threads |= loaded->shows_threads;
    format.first_kind = loaded->first_kind;
    format.jobs = c->jobs;
    format.messages = c->messages;
    JFR_TRY(transform(c, loaded, format.threads, err));
    format.threads &= c->settings->skip == 0;
    switch (c->settings->output_format->writer) {
    case WRITER_HTML:
        return write_page(c, loaded->model, &format, files->output, err);
    case WRITER_COLLAPSED:
        return write_collapsed(loaded->model, &format, files->output, err);
    case WRITER_PPROF:
        return write_pprof(loaded->model, &format, files->output, err);
    default:
        return write_bodies(files, loaded->model, &format, err);
    }
}

jfr_status convert(conversion *c, jfr_error *err)
{
    output_files files = {.conversion = c, .part = 1};
    JFR_TRY(open_output(&files, c->output, err));
    loaded_profile loaded = {.model = profile_new()};
    jfr_status status = loaded.model ? load_and_write(&files, &loaded, err) : jfr_fail_nomem(err);
    status = close_outputs(&files, status, err);
    profile_free(loaded.model);
    jfr_buffer_free(&files.name);
    return status;
}
