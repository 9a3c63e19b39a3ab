/* OTLP Profiles: bodies for OTLP/HTTP, in binary or JSON. Decides how many bodies there are, and
 * writes each. */
#include "convert/formats/otlp_body.h"

#include "base/quantities.h"
#include "base/units.h"

#include <otlp.pb-c.h>

#include <inttypes.h>
#include <time.h>

enum {
    OTLP_KEY_FIELDS = KEY_LINE | KEY_THREAD | KEY_TRACE_IDS | KEY_PROCESS,
};

typedef struct {
    profile *model;
    const format_options *format;
    bool is_json;
    otlp_shape shape;
    uint64_t limit, largest;
    jfr_output *output;
    bool output_is_used;
} otlp_writer;

typedef void body_part(otlp_body *body, proto_stream *stream);

static void put_whole_body(otlp_body *body, proto_stream *stream)
{
    otlp_put_profiles(body, stream);
    otlp_put_dictionary(body, stream);
}

static uint64_t run_pass(body_part *put, otlp_body *body, proto_stream *stream, jfr_output *output)
{
    proto_start(stream, &otlp__profiles_data__descriptor, output);
    put(body, stream);
    return proto_finish(stream);
}

/* Gives all the items of the batch that is in the model. */
static item_range begin_batch(otlp_writer *w)
{
    for (profile_kind kind = 0; kind < KIND_COUNT; kind++)
        w->shape.measures[kind] = measures_of(w->model, kind);
    return (item_range){0,
                        otlp_item_count(w->model, format_asked(w->format, JFR_CONVERT_TIMESTAMPS))};
}

/* To the next batch that has samples, or JFR_END. */
static jfr_status next_batch(otlp_writer *w, jfr_error *err)
{
    do
        JFR_TRY(w->format->next_batch(w->format->batch_context, err));
    while (!has_samples(w->model));
    return JFR_OK;
}

/* JSON is one pass from end to end. Binary messages that follow each other count as one. */
static void append_part(otlp_writer *w, body_part *put, otlp_body *body, proto_stream *stream)
{
    if (stream->is_json) {
        put(body, stream);
        return;
    }
    run_pass(put, body, stream, NULL);
    w->largest += run_pass(put, body, stream, w->output);
}

static jfr_status append_batches(otlp_writer *w, otlp_body *body, proto_stream *stream,
                                 jfr_error *err)
{
    jfr_status status;
    do {
        if (!otlp_body_set_samples(body, w->model, begin_batch(w)))
            return jfr_fail_nomem(err);
        append_part(w, otlp_put_profiles, body, stream);
    } while ((status = next_batch(w, err)) == JFR_OK);
    return status;
}

static jfr_status write_one_body(otlp_writer *w, jfr_error *err)
{
    otlp_body body;
    otlp_body_init(&body, w->model, w->format, &w->shape);
    proto_stream stream = {.is_json = w->is_json};
    if (w->is_json)
        proto_start(&stream, &otlp__profiles_data__descriptor, w->output);
    jfr_status status = append_batches(w, &body, &stream, err);
    if (status == JFR_END) {
        append_part(w, otlp_put_dictionary, &body, &stream);
        w->largest += w->is_json ? proto_finish(&stream) : 0;
        status = body.table.failed || (stream.failed && !stream.output_failed) ? jfr_fail_nomem(err)
                                                                               : JFR_OK;
    }
    otlp_body_free(&body);
    proto_stream_free(&stream);
    return status;
}

/* Writes the range as one body, or if that is too large sets *pieces to how many to try. */
static jfr_status try_body(otlp_writer *w, otlp_body *body, proto_stream *stream, item_range range,
                           size_t *pieces, jfr_error *err)
{
    size_t items = range.end - range.first;
    if (!otlp_body_set_samples(body, w->model, range))
        return jfr_fail_nomem(err);
    uint64_t size = run_pass(put_whole_body, body, stream, NULL);
    if (stream->failed || body->table.failed)
        return jfr_fail_nomem(err);
    size_t max_samples = w->shape.server->max_samples;
    size_t samples = max_samples ? otlp_body_largest_profile(body) : 0;
    if (items > 1 && (size > w->limit || samples > max_samples)) {
        if (!w->format->next_output)
            return jfr_fail(
                err, JFR_INVALID,
                "the profile needs several bodies for this server, so the output needs a name");
        /* Each piece repeats a part of the dictionary. */
        size_t by_size = (size + size / 8) / w->limit,
               by_samples = samples ? samples / max_samples : 0;
        *pieces = JFR_MIN(JFR_MAX(by_size, by_samples) + 1, items);
        return JFR_OK;
    }
    if (w->output_is_used && w->format->next_output)
        JFR_TRY(w->format->next_output(w->format->context, &w->output, err));
    w->output_is_used = true;
    size = run_pass(put_whole_body, body, stream, w->output);
    w->largest = JFR_MAX(w->largest, size);
    return body->table.failed ? jfr_fail_nomem(err) : JFR_OK;
}

static jfr_status write_range(otlp_writer *w, item_range range, jfr_error *err)
{
    otlp_body body;
    otlp_body_init(&body, w->model, w->format, &w->shape);
    proto_stream stream = {.is_json = w->is_json};
    size_t pieces = 0;
    jfr_status status = try_body(w, &body, &stream, range, &pieces, err);
    otlp_body_free(&body);
    proto_stream_free(&stream);
    for (; status == JFR_OK && pieces > 0; pieces--) {
        item_range piece = {range.first, range.first + (range.end - range.first) / pieces};
        status = write_range(w, piece, err);
        range.first = piece.end;
    }
    return status;
}

/* No body holds samples of two batches. */
static jfr_status write_split_bodies(otlp_writer *w, jfr_error *err)
{
    jfr_status status;
    do
        JFR_TRY(write_range(w, begin_batch(w), err));
    while ((status = next_batch(w, err)) == JFR_OK);
    return status == JFR_END ? JFR_OK : status;
}

static size_t count_series(otlp_writer *w, item_range all)
{
    otlp_body body;
    otlp_body_init(&body, w->model, w->format, &w->shape);
    size_t count =
        otlp_body_set_samples(&body, w->model, all) ? otlp_body_series_count(&body) : SIZE_MAX;
    otlp_body_free(&body);
    return count;
}

static jfr_status fit_series(otlp_writer *w, item_range all, jfr_error *err)
{
    const otlp_server *server = w->shape.server;
    size_t count = count_series(w, all), with_labels = count;
    if (count > server->max_series && count < SIZE_MAX) {
        w->shape.drops_labels = true;
        count = count_series(w, all);
    }
    if (count == SIZE_MAX)
        return jfr_fail_nomem(err);
    if (count < with_labels)
        diagnose_note(&w->format->listener, "labels-dropped",
                      "the labels would make %zu series, and %s takes %zu, so they are left out",
                      with_labels, server->name, server->max_series);
    if (count > server->max_series)
        diagnose_note(&w->format->listener, "many-series",
                      "these JVMs make %zu series, and %s takes %zu; send fewer at a time", count,
                      server->name, server->max_series);
    return JFR_OK;
}

/* Half of the allowed age is left for sending the bodies. */
static void fit_age(otlp_writer *w)
{
    const otlp_server *server = w->shape.server;
    int64_t earliest_ns = time(NULL) * NS_PER_SECOND - server->max_age_ns / 2;
    if (w->model->start_ns >= earliest_ns)
        return;
    w->shape.earliest_start_ns = earliest_ns;
    jfr_buffer when = {0};
    put_iso_time(&when, &(calendar){0}, earliest_ns);
    diagnose_note(&w->format->listener, "moved-in-time",
                  "%s refuses old profiles, so these are dated %.19sZ, not when they were "
                  "recorded; send them within %" PRId64 " minutes",
                  server->name, jfr_buffer_text(&when),
                  server->max_age_ns / 2 / (60 * NS_PER_SECOND));
    jfr_buffer_free(&when);
}

static jfr_status write_bodies(profile *model, const format_options *format, bool is_json,
                               jfr_output *output, jfr_error *err)
{
    otlp_writer w = {.model = model, .format = format, .is_json = is_json, .output = output};
    const jfr_convert_opts *asked = format->asked;
    JFR_TRY(otlp_server_of_name(&w.shape.server, asked->otlp_server, err));
    w.limit = asked->body_limit_bytes > 0 ? (uint64_t)asked->body_limit_bytes
                                          : w.shape.server->max_body_bytes;
    jfr_status status = has_samples(model) ? JFR_OK : next_batch(&w, err);
    if (status != JFR_OK && status != JFR_END)
        return status;
    if (w.shape.server->max_series)
        JFR_TRY(fit_series(&w, begin_batch(&w), err));
    if (w.shape.server->max_age_ns)
        fit_age(&w);
    JFR_TRY(format->next_output || asked->otlp_server ? write_split_bodies(&w, err)
                                                      : write_one_body(&w, err));
    if (w.largest > w.limit)
        diagnose_note(&format->listener, format->next_output ? "large-sample" : "large-body",
                      "a body has %" PRIu64 " bytes before compression, above the limit of %" PRIu64
                      "; %s",
                      w.largest, w.limit,
                      format->next_output ? "it holds one sample, and cannot be split"
                                          : "a server may refuse it");
    return JFR_OK;
}

static jfr_status write_binary(profile *model, const format_options *options, jfr_output *output,
                               jfr_error *err)
{
    return write_bodies(model, options, false, output, err);
}

static jfr_status write_json(profile *model, const format_options *options, jfr_output *output,
                             jfr_error *err)
{
    return write_bodies(model, options, true, output, err);
}

const output_format format_otlp = {
    "otlp", {".otlp"}, FORMAT_OTLP | FORMAT_BINARY, OTLP_KEY_FIELDS, .write = write_binary};
const output_format format_otlp_json = {"otlp-json",
                                        {".otlp.json", ".otlp-json", ".json"},
                                        FORMAT_OTLP,
                                        OTLP_KEY_FIELDS,
                                        .write = write_json};
