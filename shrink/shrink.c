#include "shrink/shrink.h"

#include "dataset/chunk_damage.h"
#include "shrink/emit.h"

#include <inttypes.h>

typedef struct {
    const shrink_options *options;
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

/* The scan releases a result that the batch may have taken the reduced chunk from. */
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
                                        selection_keeps_type(&self->options->filters, type);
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

static void add_notes(const shrinker *self)
{
    const shrink_filters *filters = &self->options->filters;
    if (selection_has_thread_filter(filters) && !filters->sampled_threads &&
        self->has_unfiltered_samples)
        diagnose_note(self->listener, "unfiltered-samples",
                      "as in jfr scrub, CPU and wall-clock samples count as having no thread");
    if (self->sizes->undeclared.count)
        diagnose_note(self->listener, "undeclared-events",
                      "left out %" PRIu64 " events of undeclared types, which no reader can decode",
                      self->sizes->undeclared.count);
    if (sizes_events_kept(self->sizes) == 0 && !selection_is_lossless(&self->selection))
        diagnose_note(self->listener, "empty-selection",
                      "the filters leave no event; the table shows the types that the input holds");
}

/* The second scan reports the damage that both meet. If there will be no second, the first must. */
static jfr_status prescan_quietly(shrinker *self, jfr_dataset *dataset, jfr_error *err)
{
    jfr_listener listener = dataset->listener;
    dataset->listener = (jfr_listener){0};
    jfr_status status = prescan_run(&self->prescan, dataset, &self->options->filters, err);
    dataset->listener = listener;
    if (status == JFR_OK || status == JFR_NOMEM)
        return status;
    prescan_free(&self->prescan);
    return prescan_run(&self->prescan, dataset, &self->options->filters, err);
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

jfr_status shrink_run(jfr_dataset *dataset, const shrink_options *options, jfr_output *output,
                      size_report *sizes, jfr_error *err)
{
    shrinker self = {.options = options, .listener = &dataset->listener, .sizes = sizes};
    self.selection = (event_selection){&options->filters, dataset, &self.prescan};
    self.emitter = (chunk_emitter){.output = output,
                                   .sizes = sizes,
                                   .prescan = &self.prescan,
                                   .for_compression = options->for_compression};
    jfr_status status = rewrite(&self, dataset, err);
    reduced_free(self.empty_reduced);
    batch_free(&self.batch);
    emitter_free(&self.emitter);
    prescan_free(&self.prescan);
    return status;
}
