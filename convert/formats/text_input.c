#include "convert/formats/text_input.h"

#include "convert/formats/collapsed_input.h"
#include "convert/formats/foreign_page.h"
#include "convert/formats/text_lines.h"
#include "convert/formats/text_source.h"

#include <inttypes.h>
#include <strings.h>

bool looks_like_page(jfr_string text)
{
    static const char *const openings[] = {"<!doctype html", "<html", "<!--"};
    text = trim_blanks(text);
    for (size_t at = 0; at < JFR_COUNT_OF(openings); at++) {
        size_t size = strlen(openings[at]);
        if (text.size >= size && strncasecmp(text.data, openings[at], size) == 0)
            return true;
    }
    return false;
}

static jfr_status read_page(profile *model, page_reports *reports, text_source *source,
                            jfr_error *err)
{
    while (!source->at_end)
        JFR_TRY(text_source_read(source, err));
    jfr_string text = trim_blanks(jfr_buffer_string(&source->decoder.text));
    if (is_own_html(text))
        return read_own_html(model, reports, text, source->name, source->listener, err);
    return read_foreign_page(model, text, source->name, source->listener, err);
}

/* Hands over the whole lines that have come, and keeps the rest. `seen` bytes have no line end. */
static void pass_lines(text_source *source, size_t seen, collapsed_input *input)
{
    jfr_buffer *text = &source->decoder.text;
    size_t size = text->size;
    if (!source->at_end || source->is_damaged) {
        while (size > seen && text->data[size - 1] != '\n' && text->data[size - 1] != '\r')
            size--;
        size = size > seen ? size : 0;
    }
    if (size == 0)
        return;
    collapsed_input_read(input, (jfr_string){(const char *)text->data, size});
    memmove(text->data, text->data + size, text->size - size);
    text->size -= size;
}

static jfr_status read_lines(profile *model, text_source *source, jfr_error *err)
{
    collapsed_input input = {
        .stack.model = model, .name = source->name, .listener = source->listener};
    jfr_status status = JFR_OK;
    pass_lines(source, 0, &input);
    while (status == JFR_OK && !source->at_end && !model->failed) {
        size_t seen = source->decoder.text.size;
        status = text_source_read(source, err);
        if (status == JFR_OK)
            pass_lines(source, seen, &input);
    }
    if (status == JFR_OK)
        status = collapsed_input_finish(&input, err);
    collapsed_input_free(&input);
    return status;
}

jfr_status read_text_input(profile *model, page_reports *reports, jfr_stream *raw,
                           uint64_t size_bytes, const char *name, const jfr_listener *listener,
                           jfr_error *err)
{
    text_source source;
    jfr_status status = text_source_open(&source, raw, size_bytes, name, listener, err);
    if (status == JFR_OK && looks_like_page(jfr_buffer_string(&source.decoder.text)))
        status = read_page(model, reports, &source, err);
    else if (status == JFR_OK)
        status = read_lines(model, &source, err);
    if (source.is_damaged)
        diagnose_damage(listener, "damaged-input", name,
                        "%s: %s; what follows %" PRIu64
                        " bytes of text is lost, and some before may be wrong",
                        name, source.top->failure.message, source.top->pulled_bytes);
    text_source_free(&source);
    return status == JFR_OK && model->failed ? jfr_fail_nomem(err) : status;
}
