#include "convert/convert.h"

#include "convert/formats/otlp_servers.h"
#include "convert/formats/series.h"
#include "convert/load.h"
#include "profile/labels.h"
#include "profile/transform/transform.h"

#include <unistd.h>

enum {
    MAX_STORED_DIAGNOSTICS = 100,
    BATCH_SAMPLES = 1 << 17,
};

/* The files of one conversion. Where the output is split, others follow the first. */
typedef struct {
    const output_format *format;
    const output_handler *handler;
    const char *first_path;
    unsigned count;
    jfr_buffer name;
} output_files;

/* Text is matched as it stands, unless recordings beside it have lines that were not asked for. */
static bool matches_lines(const conversion *c, const loaded_profile *loaded)
{
    bool has_unasked_lines = loaded->has_recordings && (c->collect.key_fields & KEY_LINE);
    return conversion_has(c, JFR_CONVERT_LINES | JFR_CONVERT_BCI) ||
           (loaded->has_text && !has_unasked_lines);
}

static bool shows_threads(const conversion *c, const loaded_profile *loaded)
{
    return conversion_has(c, JFR_CONVERT_THREADS) || loaded->shows_threads;
}

static bool has_next_batch(const loaded_profile *loaded)
{
    return loaded->batches && collector_has_next_batch(loaded->batches);
}

static void note_empty_result(const conversion *c, const loaded_profile *loaded)
{
    if (loaded->had_samples && !loaded->passed_filters)
        diagnose_note(&c->listener, "filtered-out",
                      "no stack passes the filters; a pattern must match a frame's whole name, as "
                      "in '.*Map[.]put'");
    if (loaded->passed_filters && !loaded->has_kept_samples)
        diagnose_note(&c->listener, "reduced-to-nothing",
                      "nothing is left after skipping frames and coarsening");
}

static jfr_status transform(const conversion *c, loaded_profile *loaded, jfr_error *err)
{
    profile *model = loaded->model;
    bool threads = shows_threads(c, loaded), is_last = !has_next_batch(loaded);
    loaded->had_samples |= has_samples(model);
    if (conversion_has(c, JFR_CONVERT_CLASSIFY))
        classify_stacks(model);
    split_by_labels(model, c->opts.by_labels);
    if (c->opts.by_labels.count > 0 && !(c->format->key_fields & (KEY_LABELS | KEY_TRACE_IDS)))
        drop_labels(model);
    frame_filter filter = {c->opts.include,
                           c->opts.exclude,
                           threads,
                           matches_lines(c, loaded),
                           is_last && loaded->had_samples ? &c->listener : NULL,
                           loaded->has_matched};
    JFR_TRY(filter_frames(model, &filter, err));
    loaded->passed_filters |= has_samples(model);
    skip_frames(model, (uint64_t)c->opts.skip, threads);
    if (c->opts.grain > 0)
        coarsen_samples(model, c->opts.grain);
    loaded->has_kept_samples |= has_samples(model);
    if (is_last)
        note_empty_result(c, loaded);
    return model->failed ? jfr_fail_nomem(err) : JFR_OK;
}

jfr_status load_profile(const conversion *c, const char *output, loaded_profile *loaded,
                        jfr_error *err)
{
    JFR_TRY(load_inputs(c, output, loaded, err));
    loaded->has_matched = calloc(c->opts.include.count + c->opts.exclude.count + 1, sizeof(bool));
    return loaded->has_matched ? transform(c, loaded, err) : jfr_fail_nomem(err);
}

typedef struct {
    const conversion *c;
    loaded_profile *loaded;
} batch_source;

static jfr_status load_next_batch(void *context, jfr_error *err)
{
    const batch_source *source = context;
    if (!has_next_batch(source->loaded))
        return JFR_END;
    JFR_TRY(collector_next_batch(source->loaded->batches, err));
    return transform(source->c, source->loaded, err);
}

void loaded_profile_free(loaded_profile *loaded)
{
    collector_free(loaded->batches);
    jfr_dataset_close(loaded->batch_dataset);
    free(loaded->has_matched);
    profile_free(loaded->model);
    page_reports_free(&loaded->reports);
    jfr_vec_free(&loaded->evidence);
    jfr_vec_free(&loaded->base_evidence);
}

/* app.otlp.gz goes on in app.part2.otlp.gz. */
static const char *name_of_part(output_files *files, unsigned part)
{
    const char *path = files->first_path;
    jfr_string stem = stem_of(path);
    stem.size -= jfr_string_ends_with(stem, ".otlp") ? strlen(".otlp") : 0;
    const char *rest =
        stem.data == base_name_of(path).data ? stem.data + stem.size : strchr(path, 0);
    files->name.size = 0;
    jfr_buffer_printf(&files->name, "%.*s.part%u%s", (int)(rest - path), path, part, rest);
    return jfr_buffer_text(&files->name);
}

static bool may_split(const conversion *c)
{
    return conversion_has(c, JFR_CONVERT_SPLIT) || c->opts.otlp_server;
}

static jfr_status open_next(void *context, jfr_output **output, jfr_error *err)
{
    output_files *files = context;
    const char *path = ++files->count == 1 ? files->first_path : name_of_part(files, files->count);
    if (files->name.failed)
        return jfr_fail_nomem(err);
    unsigned traits = files->format->traits;
    jfr_output_opts opts = {.codec =
                                traits & FORMAT_GZIPPED ? JFR_CODEC_GZIP : jfr_codec_of_name(path),
                            .effort = JFR_EFFORT_FASTEST};
    return files->handler->open(files->handler->context, path, opts, traits & FORMAT_BINARY, output,
                                err);
}

static void note_parts(const conversion *c, output_files *files)
{
    if (files->count > 1)
        diagnose_note(&c->listener, "split", "the profile is split into %u bodies, from %s to %s",
                      files->count, files->first_path, jfr_buffer_text(&files->name));
    if (access(name_of_part(files, files->count + 1), F_OK) == 0)
        diagnose_note(&c->listener, "stale-part", "%s is left from an earlier run",
                      jfr_buffer_text(&files->name));
}

static const char *title_of(const conversion *c, jfr_buffer *title)
{
    const jfr_input *inputs = c->inputs.inputs;
    jfr_string first = base_name_of(inputs[0].path);
    if (c->opts.title || jfr_string_is(first, "-") ||
        jfr_string_starts_with(jfr_string_of(inputs[0].path), "/dev/"))
        return c->opts.title;
    jfr_buffer_put_string(title, first);
    if (conversion_has(c, JFR_CONVERT_DIFF))
        jfr_buffer_printf(title, " to %.*s", JFR_STRING_ARGS(base_name_of(inputs[1].path)));
    else if (c->inputs.input_count > 1)
        jfr_buffer_printf(title, " and %zu more", c->inputs.input_count - 1);
    return jfr_buffer_text(title);
}

static jfr_status load_and_write(const conversion *c, loaded_profile *loaded,
                                 const diagnostic_log *log, output_files *files, jfr_error *err)
{
    jfr_output *output; /* Opened first, so that a wrong name fails before the long work. */
    JFR_TRY(open_next(files, &output, err));
    JFR_TRY(load_profile(c, files->first_path, loaded, err));
    jfr_buffer title = {0};
    format_options options = {
        .asked = &c->opts,
        .total = conversion_totals(c),
        .threads = shows_threads(c, loaded) && c->opts.skip == 0,
        .diff = conversion_has(c, JFR_CONVERT_DIFF),
        .first_kind = loaded->first_kind,
        .title = title_of(c, &title),
        .jobs = (unsigned)c->inputs.jobs,
        .listener = c->listener,
        .log = log,
        .reports = &loaded->reports,
        .next_output =
            may_split(c) && jfr_output_descriptor(files->first_path) < 0 ? open_next : NULL,
        .context = files,
        .next_batch = load_next_batch,
        .batch_context = &(batch_source){c, loaded},
    };
    jfr_status status = title.failed || log->failed
                            ? jfr_fail_nomem(err)
                            : c->format->write(loaded->model, &options, output, err);
    jfr_buffer_free(&title);
    return status;
}

/* The rest need all samples at once: to compare them, to count them, or to refuse too many. */
static bool can_write_batches(const conversion *c, bool has_name)
{
    const otlp_server *server;
    return (c->format->traits & FORMAT_OTLP) &&
           !conversion_has(c, JFR_CONVERT_REJOIN | JFR_CONVERT_TIMESTAMPS) && c->opts.grain == 0 &&
           !(c->collect.kinds & KIND_BIT(KIND_RETAINED)) && (has_name || !c->opts.otlp_server) &&
           otlp_server_of_name(&server, c->opts.otlp_server, NULL) == JFR_OK && !server->max_series;
}

jfr_status convert_with(conversion *c, const char *output, const output_handler *handler,
                        jfr_error *err)
{
    bool has_name = jfr_output_descriptor(output) < 0;
    if (conversion_has(c, JFR_CONVERT_SPLIT) && strcmp(output, "-") == 0)
        return fail_with_advice(
            &c->listener,
            (jfr_diagnostic){.code = "split-without-name", .text = "a split output needs a name"},
            err);
    c->collect.batch_samples = can_write_batches(c, has_name) ? BATCH_SAMPLES : 0;
    diagnostic_log log;
    c->listener = diagnostic_log_begin(&log, &c->listener, MAX_STORED_DIAGNOSTICS);
    output_files files = {c->format, handler, .first_path = output};
    loaded_profile loaded = {.model = profile_new()};
    jfr_status status =
        loaded.model ? load_and_write(c, &loaded, &log, &files, err) : jfr_fail_nomem(err);
    status = handler->close(handler->context, status, err);
    if (status == JFR_OK && has_name && may_split(c))
        note_parts(c, &files);
    c->listener = log.next;
    diagnostic_log_free(&log);
    loaded_profile_free(&loaded);
    jfr_buffer_free(&files.name);
    return status;
}

typedef JFR_VEC(jfr_output *) output_list;

static jfr_status open_file(void *context, const char *path, jfr_output_opts opts, bool is_binary,
                            jfr_output **out, jfr_error *err)
{
    (void)is_binary;
    output_list *outputs = context;
    if (!jfr_vec_reserve(outputs, outputs->count + 1))
        return jfr_fail_nomem(err);
    if (outputs->count > 0)
        JFR_TRY(jfr_output_finish(outputs->items[outputs->count - 1], err));
    JFR_TRY(jfr_output_open(out, path, opts, err));
    outputs->items[outputs->count++] = *out;
    return JFR_OK;
}

static jfr_status close_files(void *context, jfr_status status, jfr_error *err)
{
    output_list *outputs = context;
    if (status == JFR_OK)
        return jfr_output_commit_all(outputs->items, outputs->count, err);
    JFR_VEC_FOR_EACH (output, outputs)
        jfr_output_abandon(*output);
    return status;
}

jfr_status jfr_convert(const jfr_dataset_opts *inputs, const jfr_convert_opts *opts,
                       const char *output, jfr_error *err)
{
    jfr_error unused;
    err = err ? err : &unused;
    conversion c;
    JFR_TRY(conversion_init(&c, inputs, opts, output, err));
    output_list outputs = {0};
    jfr_status status =
        convert_with(&c, output, &(output_handler){open_file, close_files, &outputs}, err);
    jfr_vec_free(&outputs);
    return status;
}
