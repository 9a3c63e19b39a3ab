/* OTLP Profiles: bodies for OTLP/HTTP, in binary or JSON. Decides how many bodies there are, and
 * writes each. */
#include "convert/formats/otlp_body.h"

#include <otlp.pb-c.h>

#include <inttypes.h>

enum {
    DEFAULT_BODY_LIMIT = 64 << 20, /* What the protocol recommends, before compression. */
    OTLP_KEY_FIELDS = KEY_LINE | KEY_THREAD | KEY_TRACE_IDS | KEY_PROCESS,
};

typedef struct {
    profile *model;
    const format_options *format;
    bool is_json;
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
    bool may_split = w->format->next_output && items > 1;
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
    if (w->output_is_used && w->format->next_output)
        JFR_TRY(w->format->next_output(w->format->context, &w->output, err));
    w->output_is_used = true;
    size = run_pass(body, stream, w->output);
    w->largest = JFR_MAX(w->largest, size);
    return body->table.failed ? jfr_fail_nomem(err) : JFR_OK;
}

static jfr_status write_range(otlp_writer *w, item_range range, jfr_error *err)
{
    otlp_body body;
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

static jfr_status write_bodies(profile *model, const format_options *format, bool is_json,
                               jfr_output *output, jfr_error *err)
{
    otlp_writer w = {.model = model, .format = format, .is_json = is_json, .output = output};
    w.limit = format->asked->body_limit_bytes > 0 ? (uint64_t)format->asked->body_limit_bytes
                                                  : DEFAULT_BODY_LIMIT;
    for (profile_kind kind = 0; kind < KIND_COUNT; kind++)
        w.measures[kind] = measures_of(model, kind);
    JFR_TRY(write_range(
        &w, (item_range){0, otlp_item_count(model, format_asked(format, JFR_CONVERT_TIMESTAMPS))},
        err));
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
