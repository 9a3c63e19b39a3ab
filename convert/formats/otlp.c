/* Decides how many bodies there are, and writes each. */
#include "convert/formats/otlp.h"

#include "convert/formats/otlp_body.h"

#include <otlp.pb-c.h>

#include <inttypes.h>

typedef struct {
    profile *model;
    const format_options *format;
    const otlp_options *options;
    series_measures measures[KIND_COUNT];
    uint64_t limit, largest;
    jfr_output *output;
    bool output_is_used;
} otlp_writer;

static uint64_t run_pass(otlp_body *body, proto_stream *stream, jfr_output *output)
{
    proto_start(stream, &otlp__profiles_data__descriptor, output);
    otlp_body_put(body, stream);
    return proto_finish(stream);
}

/* Writes the range as one body, or if that is too large sets *pieces to how many to try. */
static jfr_status try_body(otlp_writer *w, otlp_body *body, proto_stream *stream, item_range range,
                           size_t *pieces, jfr_error *err)
{
    size_t items = range.end - range.first;
    bool may_split = w->options->next_body && items > 1;
    if (!otlp_body_build(body, w->model, w->format, w->measures, range))
        return jfr_fail_nomem(err);
    uint64_t size = may_split || !stream->is_json ? run_pass(body, stream, NULL) : 0;
    if (stream->failed || body->table.failed)
        return jfr_fail_nomem(err);
    if (may_split && size > w->limit) {
        /* Each piece repeats a part of the dictionary. */
        *pieces = JFR_MIN((size + size / 8) / w->limit + 1, items);
        return JFR_OK;
    }
    if (w->output_is_used && w->options->next_body)
        JFR_TRY(w->options->next_body(w->options->context, &w->output, err));
    w->output_is_used = true;
    size = run_pass(body, stream, w->output);
    w->largest = JFR_MAX(w->largest, size);
    return body->table.failed ? jfr_fail_nomem(err) : JFR_OK;
}

static jfr_status write_range(otlp_writer *w, item_range range, jfr_error *err)
{
    otlp_body body;
    proto_stream stream = {.is_json = w->options->json};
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

jfr_status write_otlp(profile *model, const format_options *format, const otlp_options *options,
                      jfr_output *output, jfr_error *err)
{
    otlp_writer w = {.model = model, .format = format, .options = options, .output = output};
    w.limit = options->body_limit ? options->body_limit : OTLP_BODY_LIMIT;
    for (profile_kind kind = 0; kind < KIND_COUNT; kind++)
        w.measures[kind] = measures_of(model, kind);
    JFR_TRY(write_range(&w, (item_range){0, otlp_item_count(model, format->timestamps)}, err));
    if (w.largest > w.limit)
        say(&format->messages, MESSAGE_NOTE,
            "a body has %" PRIu64 " bytes before compression, above the limit of %" PRIu64 "; %s",
            w.largest, w.limit,
            options->next_body ? "it holds one sample, and cannot be split"
                               : "a server may refuse it, and --split writes several smaller ones");
    return JFR_OK;
}
