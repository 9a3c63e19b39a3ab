#include "reader/legacy/legacy.h"

#include "reader/bounds.h"
#include "reader/legacy/model.h"

#include <inttypes.h>

enum {
    METADATA_OFFSET_AT = 8
};

/* The metadata record is the last, so the chunk ends with it. 0 if it is not all there. */
static size_t find_size(jfr_framer *framer, uint64_t metadata_offset)
{
    jfr_window *window = &framer->window;
    if (metadata_offset < LEGACY_HEADER_BYTES || metadata_offset > framer->max_chunk_bytes)
        return 0;
    jfr_window_fill(window, metadata_offset + LEGACY_FRAMING_BYTES);
    if (window->size < metadata_offset + LEGACY_FRAMING_BYTES)
        return 0;
    uint64_t record_size = jfr_load_big_endian(window->bytes + metadata_offset, 4);
    if (jfr_load_big_endian(window->bytes + metadata_offset + 4, 4) != JFR_RECORD_METADATA ||
        record_size < LEGACY_FRAMING_BYTES || record_size > JFR_MAX_METADATA_BYTES)
        return 0;
    size_t size = metadata_offset + record_size;
    jfr_window_fill(window, size + JFR_HEADER_BYTES);
    return window->size >= size && jfr_find_header(window->bytes, 1, window->size) >= size ? size
                                                                                           : 0;
}

static jfr_status hand_over(jfr_framer *framer, const jfr_buffer *translated,
                            const jfr_error *damage, jfr_chunk **out, jfr_error *err)
{
    jfr_window *window = &framer->window;
    if (translated->size > JFR_LARGEST_CHUNK_BYTES)
        return jfr_fail(err, JFR_LIMIT, "too large to be translated from format 0.9");
    jfr_block block = translated->failed ? (jfr_block){0}
                                         : jfr_shared_take_block(window->shared, translated->size);
    if (!block.data)
        return jfr_fail_nomem(err);
    memcpy(block.data, translated->data, translated->size);
    jfr_header header = jfr_header_decode(block.data);
    *out = jfr_chunk_new(window->shared, framer->origin, &header, framer->chunk_count,
                         window->offset, block);
    if (!*out)
        return jfr_fail_nomem(err);
    (*out)->info.major = 0;
    (*out)->info.minor = 9;
    jfr_chunk_begin_damaged(*out, damage);
    return JFR_OK;
}

jfr_status jfr_take_legacy_chunk(jfr_framer *framer, jfr_chunk **out, jfr_error *err)
{
    jfr_window *window = &framer->window;
    uint64_t metadata_offset = jfr_load_big_endian(window->bytes + METADATA_OFFSET_AT, 8);
    size_t size = find_size(framer, metadata_offset);
    if (size == 0) {
        bool all_zero;
        jfr_error_set(err, JFR_TRUNCATED,
                      "cut off or damaged; its %" PRIu64
                      " bytes are lost, for format 0.9 has its metadata at the end",
                      jfr_framer_skip_to_next_header(framer, &all_zero));
        jfr_framer_explain_end(framer, err);
        return JFR_TRUNCATED;
    }
    legacy_chunk chunk = {0};
    jfr_buffer translated = {0};
    jfr_cursor metadata = {window->bytes + metadata_offset + LEGACY_FRAMING_BYTES,
                           window->bytes + size, false};
    jfr_status status = jfr_legacy_describe(&chunk, metadata, err);
    if (status == JFR_OK && !jfr_legacy_map_types(&chunk))
        status = jfr_fail_nomem(err);
    if (status == JFR_OK) {
        jfr_legacy_translate(&chunk, window->bytes, metadata_offset, &translated);
        status = hand_over(framer, &translated, &chunk.damage, out, err);
    }
    jfr_buffer_free(&translated);
    jfr_legacy_free(&chunk);
    jfr_window_advance(window, size);
    return status;
}
