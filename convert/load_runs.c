#include "convert/load_runs.h"

#include "convert/convert.h"
#include "convert/formats/series.h"
#include "convert/inputs/content.h"

typedef struct {
    run_set *set;
    compare_options *options;
    conversion conversion; /* Of the current run. */
    jfr_listener listener; /* The caller's. */
    jfr_interner noted;    /* The codes of the notes so far. */
    run_side side;
    bool is_directory, only_recordings, has_kind;
    jfr_error *err;
} run_loader;

/* Every run would give the same notes. */
static void report_once(void *context, const jfr_diagnostic *diagnostic)
{
    run_loader *loader = context;
    uint32_t known = jfr_interner_count(&loader->noted);
    if (diagnostic->severity == JFR_SEVERITY_DAMAGE ||
        jfr_intern(&loader->noted, diagnostic->code, strlen(diagnostic->code)) >= known)
        diagnostic_send(&loader->listener, diagnostic);
}

static void advise(void *context, const jfr_diagnostic *diagnostic, char *advice, size_t size)
{
    const run_loader *loader = context;
    if (loader->listener.advise)
        loader->listener.advise(loader->listener.context, diagnostic, advice, size);
}

/* Unless a kind was asked for, it is that of the first recording with samples. */
static void settle_kind(run_loader *loader, profile_kind kind)
{
    loader->options->kind = kind;
    loader->has_kind = kind != KIND_TEXT;
    if (loader->has_kind) {
        loader->conversion.collect.kinds = KIND_BIT(kind);
        loader->conversion.first_kind = kind;
    }
}

static jfr_status add_run(run_loader *loader, const char *path, const loaded_profile *loaded,
                          jfr_error *err)
{
    if (loaded->work)
        JFR_TRY(work_count_check(loaded->work, path, err));
    profile_kind kind = first_kind_with_samples(loaded->model, loaded->first_kind);
    if (has_samples(loaded->model) && !loader->has_kind)
        settle_kind(loader, kind);
    /* A run may well have no contention. One with no CPU or allocation was not profiled, and as a
     * zero it would widen the intervals until they hide any change. */
    if (!has_samples(loaded->model) && kind_definition_of(kind)->is_sampled) {
        diagnose_note(&loader->listener, "empty-run", "%s has no samples, and is left out", path);
        return JFR_OK;
    }
    int64_t work = loaded->work ? loaded->work->count : 0;
    return run_set_add(loader->set, loader->side, loaded->model, kind, work) ? JFR_OK
                                                                             : jfr_fail_nomem(err);
}

static jfr_status load_run(run_loader *loader, const jfr_input *input)
{
    jfr_error *err = loader->err;
    loader->conversion.inputs.inputs = input;
    loader->conversion.inputs.input_count = 1;
    work_count work = {.event = loader->options->per};
    loaded_profile loaded = {.model = profile_new(), .work = work.event ? &work : NULL};
    jfr_status status =
        loaded.model ? load_profile(&loader->conversion, "", &loaded, err) : jfr_fail_nomem(err);
    if (status == JFR_OK) {
        status = add_run(loader, input->path, &loaded, err);
    } else if (loader->is_directory && status != JFR_NOMEM && status != JFR_INVALID) {
        diagnose_damage(&loader->listener, "unreadable-input", input->path, "a run is left out: %s",
                        err->message);
        status = JFR_OK;
    }
    work_count_free(&work);
    loaded_profile_free(&loaded);
    return status;
}

static jfr_status load_file(void *context, const char *path)
{
    run_loader *loader = context;
    /* As in any directory, what lies beside recordings is passed over. */
    if (loader->only_recordings && !has_recording_name(path) &&
        probe_file(path) != CONTENT_RECORDING) {
        diagnose_note(&loader->conversion.listener, "passed-over",
                      "passed over %s and any other file that is no recording", path);
        return JFR_OK;
    }
    return load_run(loader, &(jfr_input){.path = path});
}

static jfr_status load_side(run_loader *loader, const jfr_input *input)
{
    loader->is_directory = !input->data && is_directory(input->path);
    loader->only_recordings =
        loader->is_directory && probe_directory(input->path) == CONTENT_RECORDING;
    if (!loader->is_directory)
        JFR_TRY(load_run(loader, input));
    else
        JFR_TRY(jfr_list_files(input->path, load_file, loader, NULL));
    JFR_VEC_FOR_EACH (run, &loader->set->runs) {
        if (run->side == loader->side && run->samples > 0)
            return JFR_OK;
    }
    return jfr_fail(loader->err, JFR_UNSUPPORTED, "%s has no %s samples to compare", input->path,
                    kind_name(loader->conversion.first_kind));
}

jfr_status load_runs(run_set *set, compare_options *options, const jfr_dataset_opts *inputs,
                     const jfr_convert_opts *opts, jfr_error *err)
{
    run_loader loader = {set, options, .err = err};
    conversion *c = &loader.conversion;
    jfr_convert_opts as_text = *opts;
    as_text.format = format_collapsed.name;
    as_text.flags |= JFR_CONVERT_DOT | JFR_CONVERT_NORM;
    JFR_TRY(conversion_init(c, inputs, &as_text, NULL, err));
    loader.listener = c->listener;
    c->listener = (jfr_listener){.diagnostic = report_once, .advise = advise, .context = &loader};
    jfr_status status = JFR_OK;
    for (; loader.side < SIDE_COUNT && status == JFR_OK; loader.side++)
        status = load_side(&loader, &inputs->inputs[loader.side]);
    jfr_interner_free(&loader.noted);
    return status;
}
