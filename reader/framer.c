#include "reader/framer.h"

enum {
    FRAMING_BYTES = 2 * JFR_VARINT_MAX_BYTES,
    SEARCH_STEP_BYTES = 256 << 10,
    /* A header is recognized only when all of it, and what precedes it, is in the window. */
    SEARCH_OVERLAP_BYTES = JFR_HEADER_BYTES + 4,
};

size_t jfr_framer_reach_next_header(jfr_framer *framer, size_t from)
{
    jfr_window *window = &framer->window;
    for (;;) {
        size_t found = jfr_find_header(window->bytes, from, window->size);
        if (found < window->size || window->at_end || window->size > framer->max_chunk_bytes)
            return found;
        if (window->size > from + SEARCH_OVERLAP_BYTES)
            from = window->size - SEARCH_OVERLAP_BYTES;
        jfr_window_fill(window, window->size + SEARCH_STEP_BYTES);
    }
}

uint64_t jfr_framer_skip_to_next_header(jfr_framer *framer, bool *all_zero)
{
    jfr_window *window = &framer->window;
    uint64_t start = window->offset;
    *all_zero = true;
    for (size_t from = 1;; from = 4) {
        jfr_window_fill(window, SEARCH_STEP_BYTES);
        size_t found = jfr_find_header(window->bytes, from, window->size);
        bool arrived = found < window->size || window->at_end;
        size_t passed = arrived ? found : window->size - SEARCH_OVERLAP_BYTES;
        *all_zero =
            *all_zero && (passed == 0 || (window->bytes[0] == 0 &&
                                          !memcmp(window->bytes, window->bytes + 1, passed - 1)));
        jfr_window_advance(window, passed);
        /* An endless pipe, or a compression bomb, must not make the search endless. */
        framer->done =
            !arrived && window->stream && window->offset - start > framer->max_chunk_bytes;
        if (arrived || framer->done)
            return window->offset - start;
    }
}

void jfr_framer_explain_end(jfr_framer *framer, jfr_error *err)
{
    jfr_error *failure = &framer->window.failure;
    if (framer->window.size > 0 || failure->status == JFR_OK || failure->status == JFR_NOMEM)
        return;
    jfr_error_prefix(err, "%s", failure->message);
    failure->status = JFR_OK;
}

uint64_t jfr_end_of_record(const jfr_window *window, uint64_t offset, uint64_t type_id)
{
    uint8_t framing[FRAMING_BYTES];
    jfr_cursor c = {0};
    if (offset + sizeof framing <= window->size || (window->stream && offset < window->size)) {
        c = jfr_cursor_over(window->bytes + offset, window->size - offset);
    } else if (!window->stream) {
        int64_t got = jfr_read_at(window->fd, framing, sizeof framing,
                                  window->file_start + window->offset + offset);
        c = jfr_cursor_over(framing, got < 0 ? 0 : (size_t)got);
    }
    uint64_t size = jfr_cursor_varint(&c);
    return jfr_cursor_varint(&c) == type_id && !c.failed && size >> 40 == 0 ? offset + size : 0;
}

void jfr_previous_metadata_free(jfr_previous_metadata *previous_metadata)
{
    jfr_buffer_free(&previous_metadata->metadata);
    jfr_origin_release(previous_metadata->origin);
    *previous_metadata = (jfr_previous_metadata){0};
}

void jfr_framer_remember_previous_metadata(jfr_framer *framer, const jfr_header *header)
{
    const jfr_window *window = &framer->window;
    jfr_previous_metadata *previous_metadata = framer->previous_metadata;
    jfr_origin_release(previous_metadata->origin);
    previous_metadata->origin = window->stream ? NULL : jfr_origin_retain(framer->origin);
    previous_metadata->file_offset = window->file_start + window->offset;
    previous_metadata->header = *header;
    previous_metadata->metadata.size = 0;
    if (window->stream) {
        uint64_t end = jfr_end_of_record(window, header->metadata_offset, JFR_RECORD_METADATA);
        jfr_buffer_put(&previous_metadata->metadata, window->bytes + header->metadata_offset,
                       end - header->metadata_offset);
    }
}
