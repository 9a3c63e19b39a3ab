/* A scan pushes and Arrow's consumer pulls, so the scan runs on a thread of its own and hands over
 * one message at a time. Diagnostics go the same way: a consumer such as Python may hold a lock
 * while it waits, which its listener needs too. */
#include "analysis/arrow/export.h"
#include "analysis/table/decoder.h"
#include "base/nearest.h"
#include "dataset/event_filter.h"

#include <jfrkit/analysis.h>

#include <errno.h>
#include <pthread.h>

enum {
    ROWS_PER_BATCH = 64 << 10,
    DICTIONARY_BYTES_PER_BATCH = 4 << 20,
    ROW_BYTES_PER_BATCH = 16 << 20,
};

typedef enum {
    MESSAGE_NONE,
    MESSAGE_LAYOUT,
    MESSAGE_BATCH,
    MESSAGE_DIAGNOSTIC,
    MESSAGE_END,
} message_kind;

typedef struct {
    message_kind kind;
    arrow_array array;
    const jfr_diagnostic *diagnostic;
} message;

typedef struct {
    jfr_arrow_opts opts;
    jfr_listener listener; /* The caller's. */
    jfr_arena copies;
    jfr_dataset *dataset;
    pthread_t thread;
    bool has_thread;

    /* The scan's. The consumer reads the layout and the outcome after their messages. */
    const char *type_name;
    arrow_layout layout;
    filter_names declared;
    bool noted_misfit, noted_extra_column;
    jfr_error outcome;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    message slot;
    bool is_closed;

    jfr_error failure; /* The consumer's. JFR_END after the last batch. */
} event_stream;

/* ---- The scan's thread ---- */

/* Waits for an empty slot. False if the consumer has gone. */
static bool wait_for_consumer(event_stream *self)
{
    pthread_mutex_lock(&self->lock);
    while (self->slot.kind != MESSAGE_NONE && !self->is_closed)
        pthread_cond_wait(&self->changed, &self->lock);
    bool is_open = !self->is_closed;
    pthread_mutex_unlock(&self->lock);
    return is_open;
}

static void fill_slot(event_stream *self, message next)
{
    pthread_mutex_lock(&self->lock);
    self->slot = next;
    pthread_cond_broadcast(&self->changed);
    pthread_mutex_unlock(&self->lock);
}

static bool send(event_stream *self, message next)
{
    bool is_open = wait_for_consumer(self);
    if (is_open)
        fill_slot(self, next);
    else if (next.array.release)
        next.array.release(&next.array);
    return is_open;
}

static bool goes_on_after(const event_stream *self, const jfr_diagnostic *diagnostic)
{
    diagnostic_send(&self->listener, diagnostic);
    return !self->opts.goes_on || self->opts.goes_on(self->listener.context, diagnostic);
}

static void pass_diagnostic(void *context, const jfr_diagnostic *diagnostic)
{
    event_stream *self = context;
    if (!self->has_thread) /* The dataset is being opened, on the caller's thread. */
        diagnostic_send(&self->listener, diagnostic);
    else if (send(self, (message){MESSAGE_DIAGNOSTIC, .diagnostic = diagnostic}))
        wait_for_consumer(self); /* Its strings last only for this call. */
}

static jfr_status find_type(event_stream *self, const jfr_schema *schema, const jfr_type **found,
                            jfr_error *err)
{
    *found = NULL;
    for (size_t at = 0; at < jfr_schema_type_count(schema); at++) {
        const jfr_type *type = jfr_schema_type(schema, at);
        const char *name = jfr_type_modern_name(type);
        if (!jfr_type_is_event(type) || !filter_matches_event(self->opts.event, type))
            continue;
        const char *other = *found ? jfr_type_modern_name(*found) : self->type_name;
        if (other && strcmp(name, other) != 0)
            return jfr_fail(err, JFR_INVALID,
                            "'%s' names both %s and %s, but a table holds one event type",
                            self->opts.event, other, name);
        *found = *found ? *found : type;
    }
    return JFR_OK;
}

static jfr_status set_layout(event_stream *self, const jfr_type *type, const char *file,
                             jfr_error *err)
{
    const char *name = jfr_type_modern_name(type);
    self->type_name = jfr_arena_copy(&self->copies, name, strlen(name));
    if (!self->type_name)
        return jfr_fail_nomem(err);
    JFR_TRY(arrow_layout_init(&self->layout, type, self->opts.fields, err));
    if (!send(self, (message){.kind = MESSAGE_LAYOUT}))
        return JFR_END;
    if (self->layout.columns.cut_short)
        diagnose_too_many_fields(&self->dataset->listener, file, name);
    return JFR_OK;
}

static jfr_status bind_columns(void *context, const jfr_type *type, batch_request *request,
                               jfr_error *err)
{
    (void)type, (void)err;
    request->columns = &((const event_stream *)context)->layout.columns;
    return JFR_OK;
}

static jfr_status send_batch(event_stream *self, batch_decoder *decoder, const char *file,
                             jfr_error *err)
{
    message next = {.kind = MESSAGE_BATCH};
    const char *misfit = NULL;
    if (!arrow_export_batch(&next.array, &self->layout, decoder_take(decoder), &misfit))
        return jfr_fail_nomem(err);
    if (misfit && !self->noted_misfit)
        diagnose_damage(
            &self->dataset->listener, "column-type", file,
            "%s: %s has another type than in the recording that began the table, and is null", file,
            misfit);
    self->noted_misfit |= misfit != NULL;
    return send(self, next) ? JFR_OK : JFR_END;
}

static jfr_status send_batches(event_stream *self, batch_decoder *decoder, const char *file,
                               jfr_error *err)
{
    const batch_set *held = &decoder->batches;
    for (jfr_status status = JFR_OK; status != JFR_END;) {
        status = decoder_read(decoder, err);
        if (status != JFR_OK && status != JFR_END)
            return status;
        size_t rows = held->list.count ? held->list.items[0]->row_count : 0;
        if (rows > 0 && (status == JFR_END || rows >= ROWS_PER_BATCH ||
                         batch_set_row_bytes(held) >= ROW_BYTES_PER_BATCH ||
                         batch_set_dictionary_bytes(held) >= DICTIONARY_BYTES_PER_BATCH))
            JFR_TRY(send_batch(self, decoder, file, err));
    }
    printer_end_chunk(&decoder->printer, &self->dataset->listener);
    return JFR_OK;
}

static jfr_status stream_chunk(void *context, const jfr_dataset_chunk *chunk, void *result,
                               jfr_error *err)
{
    (void)result;
    event_stream *self = context;
    const jfr_schema *schema = jfr_chunk_schema(chunk->chunk);
    const char *file = jfr_chunk_get_info(chunk->chunk)->file;
    const jfr_type *type;
    JFR_TRY(find_type(self, schema, &type, err));
    if (!type)
        return self->type_name || filter_names_add(&self->declared, schema) ? JFR_OK
                                                                            : jfr_fail_nomem(err);
    if (!self->type_name)
        JFR_TRY(set_layout(self, type, file, err));
    if (!wait_for_consumer(self))
        return JFR_END;
    if (!self->opts.fields && !self->noted_extra_column)
        self->noted_extra_column =
            note_extra_column(&self->dataset->listener, &self->layout.columns, type, file);
    batch_decoder decoder;
    jfr_status status = decoder_init(&decoder, self->dataset, chunk, bind_columns, self, err);
    if (status == JFR_OK)
        status = decoder_select(&decoder, type, false, err);
    if (status == JFR_OK)
        status = send_batches(self, &decoder, file, err);
    decoder_free(&decoder);
    return status;
}

static jfr_status refuse_event(const event_stream *self, jfr_error *err)
{
    nearest_word nearest = nearest_to(jfr_string_of(self->opts.event));
    for (uint32_t at = 0; at < jfr_interner_count(&self->declared.events); at++)
        nearest_word_consider(&nearest, jfr_interner_key(&self->declared.events, at).data);
    if (nearest.best)
        return jfr_fail(err, JFR_INVALID, "the input has no event type %s; did you mean %s?",
                        self->opts.event, nearest.best);
    return jfr_fail(err, JFR_INVALID, "the input has no event type %s", self->opts.event);
}

static void *scan(void *context)
{
    event_stream *self = context;
    jfr_visitor visitor = {.merge = stream_chunk, .context = self};
    jfr_status status = jfr_dataset_scan(self->dataset, &visitor, 1, &self->outcome);
    if (status == JFR_OK && !self->type_name)
        status = refuse_event(self, &self->outcome);
    self->outcome.status = status == JFR_OK ? JFR_END : status;
    send(self, (message){.kind = MESSAGE_END});
    return NULL;
}

/* ---- The consumer's thread ---- */

/* The next layout or batch. With MESSAGE_END, `failure` says why there is none. */
static message receive(event_stream *self)
{
    while (self->failure.status == JFR_OK) {
        pthread_mutex_lock(&self->lock);
        while (self->slot.kind == MESSAGE_NONE)
            pthread_cond_wait(&self->changed, &self->lock);
        message next = self->slot;
        pthread_mutex_unlock(&self->lock);
        if (next.kind == MESSAGE_END)
            self->failure = self->outcome;
        else if (next.kind == MESSAGE_DIAGNOSTIC && !goes_on_after(self, next.diagnostic))
            jfr_error_set(&self->failure, JFR_CORRUPT, "%s", next.diagnostic->text);
        fill_slot(self, (message){0});
        if (next.kind == MESSAGE_LAYOUT || next.kind == MESSAGE_BATCH)
            return next;
    }
    return (message){.kind = MESSAGE_END};
}

static int get_schema(arrow_stream *stream, arrow_schema *out)
{
    event_stream *self = stream->private_data;
    return arrow_export_schema(out, &self->layout) ? 0 : ENOMEM;
}

static int get_next(arrow_stream *stream, arrow_array *out)
{
    event_stream *self = stream->private_data;
    *out = receive(self).array;
    jfr_status status = self->failure.status;
    return status == JFR_OK || status == JFR_END ? 0 : status == JFR_NOMEM ? ENOMEM : EIO;
}

static const char *get_last_error(arrow_stream *stream)
{
    const event_stream *self = stream->private_data;
    return self->failure.status > JFR_END ? self->failure.message : NULL;
}

static void close_stream(event_stream *self)
{
    pthread_mutex_lock(&self->lock);
    self->is_closed = true;
    pthread_cond_broadcast(&self->changed);
    pthread_mutex_unlock(&self->lock);
    if (self->has_thread)
        pthread_join(self->thread, NULL);
    if (self->slot.array.release)
        self->slot.array.release(&self->slot.array);
    jfr_dataset_close(self->dataset);
    arrow_layout_free(&self->layout);
    filter_names_free(&self->declared);
    jfr_arena_free(&self->copies);
    free(self);
}

static void release_stream(arrow_stream *stream)
{
    close_stream(stream->private_data);
    stream->release = NULL;
}

/* The consumer decides how long the stream lives, so it borrows nothing. */
static bool copy_borrowed(event_stream *self, jfr_dataset_opts *inputs)
{
    jfr_input *copies = jfr_arena_zeroed(&self->copies, inputs->input_count + 1, sizeof *copies);
    for (size_t at = 0; copies && at < inputs->input_count; at++) {
        copies[at] = inputs->inputs[at];
        if (copies[at].data &&
            !(copies[at].data = jfr_arena_copy(&self->copies, copies[at].data, copies[at].size)))
            return false;
    }
    inputs->inputs = copies;
    const char **texts[] = {&self->opts.event, &self->opts.fields};
    for (size_t at = 0; at < JFR_COUNT_OF(texts); at++) {
        if (*texts[at] &&
            !(*texts[at] = jfr_arena_copy(&self->copies, *texts[at], strlen(*texts[at]))))
            return false;
    }
    return copies != NULL;
}

static jfr_status start(event_stream *self, const jfr_dataset_opts *given,
                        const jfr_arrow_opts *opts, jfr_error *err)
{
    jfr_dataset_opts inputs;
    JFR_TRY(dataset_opts_copy(&inputs, given, err));
    JFR_TRY(jfr_options_copy(&self->opts, sizeof self->opts, opts, err));
    if (!self->opts.event)
        return jfr_fail(err, JFR_INVALID, "no event type is named");
    if (!copy_borrowed(self, &inputs))
        return jfr_fail_nomem(err);
    self->listener = inputs.listener ? *inputs.listener : (jfr_listener){0};
    inputs.listener = &(jfr_listener){.diagnostic = pass_diagnostic, .context = self};
    inputs.jobs = JFR_MIN(inputs.jobs, 2); /* One decodes, so more would only hold chunks. */
    JFR_TRY(jfr_dataset_open(&self->dataset, &inputs, err));
    self->has_thread = true;
    int os_error = pthread_create(&self->thread, NULL, scan, self);
    if (os_error) {
        self->has_thread = false;
        return jfr_fail_os(err, os_error, "cannot start a thread");
    }
    receive(self);
    return jfr_error_copy(err, &self->failure);
}

jfr_status jfr_arrow_events(arrow_stream *out, const jfr_dataset_opts *inputs,
                            const jfr_arrow_opts *opts, jfr_error *err)
{
    *out = (arrow_stream){0};
    event_stream *self = malloc(sizeof *self);
    if (!self)
        return jfr_fail_nomem(err);
    *self = (event_stream){.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    jfr_status status = start(self, inputs, opts, err);
    if (status == JFR_OK)
        *out = (arrow_stream){get_schema, get_next, get_last_error, release_stream, self};
    else
        close_stream(self);
    return status;
}
