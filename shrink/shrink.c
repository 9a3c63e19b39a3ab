#include "shrink/shrink.h"

#include "dataset/chunk_damage.h"
#include "shrink/emit.h"

#include <inttypes.h>

typedef struct {
    const shrink_options *options;
    const message_sink *messages;
    input_survey survey;
    event_selection selection;
    size_report *sizes;
    part_batch batch;
    chunk_emitter emitter;
    chunk_part *empty_part; /* Written if no chunk has an event left. */
    bool has_unfiltered_samples;
    bool output_failed;
} shrinker;

/* The walk releases a result that the batch may have taken the part from. */
typedef struct {
    chunk_part *part;
} part_holder;

static jfr_status make_part(void *context, const walk_chunk *chunk, unsigned worker, void **result,
                            jfr_error *err)
{
    (void)worker;
    const shrinker *self = context;
    part_holder *holder = *result = calloc(1, sizeof *holder);
    return holder ? part_make(&holder->part, chunk, &self->selection, err) : jfr_fail_nomem(err);
}

static void release_part(void *context, void *result)
{
    (void)context;
    part_free(((part_holder *)result)->part);
    free(result);
}

static jfr_status count_input(shrinker *self, const chunk_part *part, jfr_error *err)
{
    size_report *sizes = self->sizes;
    tally_add(&sizes->chunks.before, (tally){1, part->input_bytes});
    tally_add(&sizes->unreachable, part->unreachable);
    tally_add(&sizes->duplicate, part->duplicate);

    for (size_t index = 0; index < jfr_schema_type_count(part->schema); index++) {
        const jfr_type *type = jfr_schema_type(part->schema, index);
        if (part->types[index].before.count == 0)
            continue;
        size_line *line = sizes_of_type(sizes, jfr_type_name(type), jfr_type_is_event(type));
        if (!line)
            return jfr_fail_nomem(err);
        tally_add(&line->before, part->types[index].before);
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

static jfr_status take_part(void *context, const walk_chunk *chunk, void *result, jfr_error *err)
{
    shrinker *self = context;
    part_holder *holder = result;
    chunk_part *part = holder->part;
    part->stream = chunk->stream;
    if (part->unreadable_values)
        say_chunk_damage(self->messages, chunk->chunk,
                         "left out %" PRIu64 " events or constants that do not fit their types",
                         part->unreadable_values);
    if (part->events_kept == 0 && !shrink_filters_are_lossless(&self->options->filters)) {
        if (!self->empty_part) {
            self->empty_part = part;
            holder->part = NULL;
        }
        return count_input(self, part, err);
    }
    if (!batch_takes(&self->batch, part, self->options->join_bytes))
        JFR_TRY(write_batch(self, err));
    holder->part = NULL;
    if (!batch_add(&self->batch, part))
        return jfr_fail_nomem(err);
    JFR_TRY(count_input(self, part, err));
    return self->batch.size >= self->options->join_bytes ? write_batch(self, err) : JFR_OK;
}

static jfr_status write_the_rest(shrinker *self, jfr_error *err)
{
    if (self->output_failed)
        return JFR_END;
    if (self->empty_part && !self->batch.members.count && !self->sizes->chunks.after.count) {
        chunk_part *part = self->empty_part;
        self->empty_part = NULL;
        if (!batch_add(&self->batch, part))
            return jfr_fail_nomem(err);
    }
    return write_batch(self, err);
}

static void add_notes(const shrinker *self)
{
    const shrink_filters *filters = &self->options->filters;
    if (selection_has_thread_filter(filters) && !filters->sampled_threads &&
        self->has_unfiltered_samples)
        say(self->messages, MESSAGE_NOTE,
            "as in jfr scrub, CPU and wall-clock samples count as having no thread; "
            "--sampled-threads filters them by the thread that was sampled");
    if (self->sizes->undeclared.count)
        say(self->messages, MESSAGE_NOTE,
            "left out %" PRIu64 " events of undeclared types, which no reader can decode",
            self->sizes->undeclared.count);
    if (sizes_events_kept(self->sizes) == 0 && !shrink_filters_are_lossless(filters))
        say(self->messages, MESSAGE_NOTE,
            "the filters leave no event; the table shows the types that the input holds");
}

/* The second pass tells of the damage that both meet. If there will be none, the first must. */
static jfr_status survey_quietly(shrinker *self, const time_window *window, jfr_error *err)
{
    time_window quiet = *window;
    quiet.walk.messages = (message_sink){0};
    jfr_status status = survey_run(&self->survey, &quiet, &self->options->filters, err);
    if (status == JFR_OK || status == JFR_NOMEM)
        return status;
    survey_free(&self->survey);
    return survey_run(&self->survey, window, &self->options->filters, err);
}

static jfr_status rewrite(shrinker *self, const time_window *window, jfr_error *err)
{
    JFR_TRY(survey_quietly(self, window, err));
    self->sizes->metadata.before = self->survey.metadata;
    self->sizes->undeclared = self->survey.undeclared;
    stream_table streams = {0};
    walk_visitor visitor = {make_part, take_part, release_part, self};
    jfr_status status = walk_run(&window->walk, &visitor, 1, &streams, err);
    streams_free(&streams);
    JFR_TRY(status);
    JFR_TRY(write_the_rest(self, err));
    add_notes(self);
    return JFR_OK;
}

jfr_status shrink_run(const walk_options *walk, const shrink_options *options, jfr_output *output,
                      size_report *sizes, jfr_error *err)
{
    time_range range = options->filters.range;
    range.copy_pipes = true;
    time_window window;
    jfr_status status = time_window_open(&window, &range, walk, err);
    shrinker self = {.options = options, .messages = &walk->messages, .sizes = sizes};
    if (status == JFR_OK) {
        self.selection =
            (event_selection){&options->filters, window.from_ns, window.to_ns, &self.survey};
        self.emitter = (chunk_emitter){.output = output,
                                       .sizes = sizes,
                                       .survey = &self.survey,
                                       .for_compression = options->for_compression};
        status = rewrite(&self, &window, err);
    }
    part_free(self.empty_part);
    batch_free(&self.batch);
    emitter_free(&self.emitter);
    survey_free(&self.survey);
    time_window_close(&window);
    return status;
}
