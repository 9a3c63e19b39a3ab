#include "shrink/shrink.h"

#include "base/workers.h"
#include "dataset/chunk_damage.h"
#include "shrink/emit.h"
#include "shrink/reduce.h"

#include <inttypes.h>

enum {
    DEFAULT_JOIN_BYTES = 16 << 20,
    MAX_JOIN_BYTES = 1 << 30,
    USEFUL_JOBS = 4, /* Chunks are written one at a time, so more only take memory. */
};

typedef struct {
    const jfr_shrink_opts *options; /* With join_bytes 0 if none join. */
    const jfr_listener *listener;
    prescan_result prescan;
    event_selection selection;
    size_report *sizes;
    chunk_batch batch;
    chunk_emitter emitter;
    reduced_chunk *empty_reduced; /* Written if no chunk has an event left. */
    bool has_unfiltered_samples;
    bool output_failed;
} shrinker;

/* A visitor's result. The scan always releases it, even after the batch has taken `reduced`. */
typedef struct {
    reduced_chunk *reduced;
} reduced_holder;

static jfr_status make_reduced(void *context, const jfr_dataset_chunk *chunk, unsigned worker,
                               void **result, jfr_error *err)
{
    (void)worker;
    const shrinker *self = context;
    reduced_holder *holder = *result = calloc(1, sizeof *holder);
    return holder ? reduced_make(&holder->reduced, chunk, &self->selection, err)
                  : jfr_fail_nomem(err);
}

static void release_reduced(void *context, void *result)
{
    (void)context;
    reduced_free(((reduced_holder *)result)->reduced);
    free(result);
}

static jfr_status count_input(shrinker *self, const reduced_chunk *reduced, jfr_error *err)
{
    size_report *sizes = self->sizes;
    size_sum_add(&sizes->chunks.before, (size_sum){1, reduced->input_bytes});
    size_sum_add(&sizes->unreachable, reduced->unreachable);
    size_sum_add(&sizes->duplicate, reduced->duplicate);

    for (size_t index = 0; index < jfr_schema_type_count(reduced->schema); index++) {
        const jfr_type *type = jfr_schema_type(reduced->schema, index);
        if (reduced->types[index].before.count == 0)
            continue;
        size_line *line = sizes_of_type(sizes, jfr_type_name(type), jfr_type_is_event(type));
        if (!line)
            return jfr_fail_nomem(err);
        size_sum_add(&line->before, reduced->types[index].before);
        self->has_unfiltered_samples |= jfr_type_find_field(type, "sampledThread") &&
                                        !jfr_type_find_field(type, "eventThread") &&
                                        filters_keep_type(self->options, type);
    }
    return JFR_OK;
}

static jfr_status write_batch(shrinker *self, jfr_error *err)
{
    jfr_status status = JFR_OK;
    if (self->batch.members.count)
        status = emit_batch(&self->emitter, &self->batch, err);
    batch_free(&self->batch);
    self->output_failed |= status == JFR_END;
    return status;
}

static jfr_status take_reduced(void *context, const jfr_dataset_chunk *chunk, void *result,
                               jfr_error *err)
{
    shrinker *self = context;
    reduced_holder *holder = result;
    reduced_chunk *reduced = holder->reduced;
    if (!reduced_place(reduced, chunk))
        return jfr_fail_nomem(err);
    if (reduced->unreadable_values)
        diagnose_chunk_damage(self->listener, chunk->chunk,
                              "left out %" PRIu64
                              " events or constants that do not fit their types",
                              reduced->unreadable_values);
    if (reduced->events_kept == 0 && !selection_is_lossless(&self->selection)) {
        if (!self->empty_reduced) {
            self->empty_reduced = reduced;
            holder->reduced = NULL;
        }
        return count_input(self, reduced, err);
    }
    if (!batch_takes(&self->batch, reduced, self->options->join_bytes))
        JFR_TRY(write_batch(self, err));
    holder->reduced = NULL;
    if (!batch_add(&self->batch, reduced))
        return jfr_fail_nomem(err);
    JFR_TRY(count_input(self, reduced, err));
    return self->batch.size >= self->options->join_bytes ? write_batch(self, err) : JFR_OK;
}

static jfr_status write_the_rest(shrinker *self, jfr_error *err)
{
    if (self->output_failed)
        return JFR_END;
    if (self->empty_reduced && !self->batch.members.count && !self->sizes->chunks.after.count) {
        reduced_chunk *reduced = self->empty_reduced;
        self->empty_reduced = NULL;
        if (!batch_add(&self->batch, reduced))
            return jfr_fail_nomem(err);
    }
    return write_batch(self, err);
}

static void note_unmatched(const shrinker *self, jfr_text_list included, jfr_text_list excluded,
                           const jfr_interner *names, const char *what)
{
    for (size_t at = 0; at < included.count; at++)
        filter_note_unmatched(self->listener, included.items[at], names, what);
    for (size_t at = 0; at < excluded.count; at++)
        filter_note_unmatched(self->listener, excluded.items[at], names, what);
}

static void add_notes(const shrinker *self)
{
    const jfr_shrink_opts *filters = self->options;
    note_unmatched(self, filters->include_events, filters->exclude_events,
                   &self->prescan.declared.events, "event type");
    note_unmatched(self, filters->include_categories, filters->exclude_categories,
                   &self->prescan.declared.categories, "category");
    note_unmatched(self, filters->include_threads, filters->exclude_threads,
                   &self->prescan.thread_names, "thread");
    if (filters_name_threads(filters) && !(filters->flags & JFR_SHRINK_SAMPLED_THREADS) &&
        self->has_unfiltered_samples)
        diagnose_note(self->listener, "unfiltered-samples",
                      "as in jfr scrub, CPU and wall-clock samples count as having no thread");
    if (self->sizes->undeclared.count)
        diagnose_note(self->listener, "undeclared-events",
                      "left out %" PRIu64 " events of undeclared types, which no reader can decode",
                      self->sizes->undeclared.count);
    if (sizes_of_events(self->sizes).after.count == 0 && !selection_is_lossless(&self->selection))
        diagnose_note(self->listener, "empty-selection",
                      "the filters leave no event; the table shows the types that the input holds");
}

/* The second scan reports the damage that both meet. If there will be no second, the first must. */
static jfr_status prescan_quietly(shrinker *self, jfr_dataset *dataset, jfr_error *err)
{
    jfr_listener listener = dataset->listener;
    dataset->listener = (jfr_listener){0};
    jfr_status status = prescan_run(&self->prescan, dataset, self->options, err);
    dataset->listener = listener;
    if (status == JFR_OK || status == JFR_NOMEM)
        return status;
    prescan_free(&self->prescan);
    return prescan_run(&self->prescan, dataset, self->options, err);
}

static jfr_status rewrite(shrinker *self, jfr_dataset *dataset, jfr_error *err)
{
    JFR_TRY(prescan_quietly(self, dataset, err));
    self->sizes->metadata.before = self->prescan.metadata;
    self->sizes->undeclared = self->prescan.undeclared;
    jfr_visitor visitor = {make_reduced, take_reduced, release_reduced, self};
    JFR_TRY(jfr_dataset_scan(dataset, &visitor, 1, err));
    JFR_TRY(write_the_rest(self, err));
    add_notes(self);
    return JFR_OK;
}

static jfr_status copy_options(jfr_shrink_opts *known, const jfr_shrink_opts *given, jfr_error *err)
{
    JFR_TRY(jfr_options_copy(known, sizeof *known, given, err));
    if (known->flags >= (uint64_t)JFR_SHRINK_NO_JOIN << 1)
        return jfr_fail(err, JFR_UNSUPPORTED, "a flag needs a later jfrkit than %s", jfr_version());
    if (known->join_bytes > MAX_JOIN_BYTES)
        return jfr_fail(err, JFR_INVALID, "chunks can be joined up to 1 GiB");
    if (known->flags & JFR_SHRINK_NO_JOIN)
        known->join_bytes = 0;
    else if (known->join_bytes == 0)
        known->join_bytes = DEFAULT_JOIN_BYTES;
    return JFR_OK;
}

static jfr_status open_dataset(jfr_dataset **dataset, const jfr_dataset_opts *given, jfr_error *err)
{
    jfr_dataset_opts inputs;
    JFR_TRY(jfr_options_copy(&inputs, sizeof inputs, given, err));
    inputs.struct_size = sizeof inputs;
    inputs.flags |= JFR_DATASET_RESCAN;
    inputs.jobs = inputs.jobs ? inputs.jobs : JFR_MIN(jfr_processor_count(), USEFUL_JOBS);
    return jfr_dataset_open(dataset, &inputs, err);
}

/* The output must not be `guarded`, if that is a path. */
static jfr_status shrink_guarding(const char *guarded, const jfr_dataset_opts *inputs,
                                  const jfr_shrink_opts *opts, jfr_output *output, jfr_codec codec,
                                  size_report *sizes, jfr_error *err)
{
    jfr_shrink_opts options;
    jfr_dataset *dataset;
    JFR_TRY(copy_options(&options, opts, err));
    JFR_TRY(open_dataset(&dataset, inputs, err));
    jfr_status status = guarded ? dataset_refuse_as_output(dataset, guarded, err) : JFR_OK;
    shrinker self = {.options = &options, .listener = &dataset->listener, .sizes = sizes};
    self.selection = (event_selection){&options, dataset, &self.prescan};
    self.emitter = emitter_make(output, sizes, &self.prescan, codec != JFR_CODEC_NONE);
    if (status == JFR_OK)
        status = rewrite(&self, dataset, err);
    reduced_free(self.empty_reduced);
    batch_free(&self.batch);
    emitter_free(&self.emitter);
    prescan_free(&self.prescan);
    jfr_dataset_close(dataset);
    return status == JFR_END ? JFR_OK : status;
}

jfr_status shrink_into(const jfr_dataset_opts *inputs, const jfr_shrink_opts *opts,
                       jfr_output *output, jfr_codec codec, size_report *sizes, jfr_error *err)
{
    return shrink_guarding(NULL, inputs, opts, output, codec, sizes, err);
}

jfr_status jfr_shrink(const jfr_dataset_opts *inputs, const jfr_shrink_opts *opts,
                      const char *output, jfr_shrink_totals *totals, jfr_error *err)
{
    jfr_error unused;
    err = err ? err : &unused;
    jfr_output *file;
    jfr_codec codec = jfr_codec_of_name(output);
    JFR_TRY(jfr_output_open(&file, output, (jfr_output_opts){.codec = codec}, err));
    size_report sizes = {0};
    uint64_t file_bytes = 0;
    jfr_status status = shrink_guarding(output, inputs, opts, file, codec, &sizes, err);
    if (status == JFR_OK)
        status = jfr_output_commit(file, &file_bytes, err);
    else
        jfr_output_abandon(file);
    size_line events = sizes_of_events(&sizes);
    if (totals)
        *totals =
            (jfr_shrink_totals){events.before.count, events.after.count, sizes.chunks.before.bytes,
                                sizes.chunks.after.bytes, file_bytes};
    sizes_free(&sizes);
    return status;
}
