#include "reader/next_chunk.h"

#include "reader/legacy/legacy.h"
#include "reader/recover.h"

#include <inttypes.h>

static jfr_status end_of_content(jfr_framer *framer, jfr_error *err)
{
    jfr_window *window = &framer->window;
    framer->done = true;
    if (window->failure.status == JFR_OK && window->offset == 0)
        return jfr_fail(err, JFR_NOT_JFR, "%s: not a JFR recording: it is empty",
                        framer->origin->name);
    if (jfr_error_copy(err, &window->failure) == JFR_OK)
        return JFR_END;
    if (window->offset > 0 && err->status != JFR_NOMEM)
        jfr_error_prefix(err,
                         "%s: after chunk %" PRIu64 ", at offset %" PRIu64
                         ", where data may be lost or wrong",
                         framer->origin->name, framer->chunk_count, window->offset);
    else
        jfr_error_prefix(err, "%s", framer->origin->name);
    return err->status;
}

static jfr_status skip_junk(jfr_framer *framer, jfr_error *err)
{
    uint64_t offset = framer->window.offset;
    bool all_zero;
    uint64_t size = jfr_framer_skip_to_next_header(framer, &all_zero);
    if (offset == 0 && (framer->window.size == 0 || framer->done)) {
        jfr_error_set(err, JFR_NOT_JFR, "not a JFR recording: it seems to be %s",
                      framer->description);
    } else {
        jfr_error_set(err, JFR_CORRUPT,
                      "%" PRIu64 " bytes of %s at offset %" PRIu64 ", before chunk %" PRIu64
                      " or the end, were skipped%s",
                      size, all_zero ? "zero padding" : "junk, or of a chunk without its header,",
                      offset, framer->chunk_count + 1, framer->done ? ", and so was the rest" : "");
    }
    jfr_framer_explain_end(framer, err);
    jfr_error_prefix(err, "%s", framer->origin->name);
    return err->status;
}

/* Every producer ends a chunk with its last checkpoint or its metadata. */
static bool ends_with_its_last_record(const jfr_window *window, const jfr_header *header)
{
    uint64_t metadata_end = jfr_end_of_record(window, header->metadata_offset, JFR_RECORD_METADATA);
    uint64_t checkpoint_end =
        jfr_end_of_record(window, header->checkpoint_offset, JFR_RECORD_CHECKPOINT);
    return metadata_end && checkpoint_end && JFR_MAX(metadata_end, checkpoint_end) == header->size;
}

/* Whether the file ends with the chunk, or goes on with another. */
static bool file_agrees_on_size(const jfr_window *window, uint64_t size)
{
    uint8_t around[1 + sizeof JFR_MAGIC];
    int64_t got = jfr_read_at(window->fd, around, sizeof around,
                              window->file_start + window->offset + size - 1);
    return got == 1 || (got > 1 && jfr_has_magic(around + 1, (size_t)got - 1));
}

/* The same of a stream that has given the whole chunk. */
static bool stream_agrees_on_size(jfr_window *window, uint64_t size)
{
    jfr_window_fill(window, size + sizeof JFR_MAGIC);
    return window->size == size || jfr_has_magic(window->bytes + size, window->size - size);
}

static bool is_plainly_whole(jfr_framer *framer, const jfr_header *header)
{
    jfr_window *window = &framer->window;
    if (header->state != JFR_STATE_FINISHED || !jfr_header_is_consistent(header) ||
        header->size > framer->max_chunk_bytes)
        return false;
    if (!window->stream)
        return ends_with_its_last_record(window, header) &&
               file_agrees_on_size(window, header->size);
    /* Looking past the chunk would stall a live pipe, so that is done only if another chunk
     * seems to begin within it. */
    jfr_window_fill(window, header->size);
    if (window->size < header->size || !ends_with_its_last_record(window, header))
        return false;
    size_t last_record = JFR_MAX(header->metadata_offset, header->checkpoint_offset);
    return (jfr_find_header(window->bytes, last_record, header->size) == header->size &&
            !jfr_may_end_in_header(window->bytes, header->size)) ||
           stream_agrees_on_size(window, header->size);
}

static jfr_status take_whole_chunk(jfr_framer *framer, const jfr_header *header, jfr_chunk **out,
                                   jfr_error *err)
{
    jfr_window *window = &framer->window;
    uint64_t offset = window->offset;
    jfr_block block = {0};
    jfr_framer_remember_previous_metadata(framer, header);
    if (window->stream)
        block = jfr_window_cut(window, header->size, 0, header->size);
    else
        jfr_window_advance(window, header->size);
    if (block.data || !window->stream)
        *out = jfr_chunk_new(window->shared, framer->origin, header, framer->chunk_count, offset,
                             block);
    if (!*out)
        return jfr_fail_nomem(err);
    (*out)->file_offset = window->file_start + offset;
    return JFR_OK;
}

static jfr_status refuse_version(jfr_framer *framer, const jfr_header *header, jfr_error *err)
{
    bool all_zero;
    uint64_t size = jfr_framer_skip_to_next_header(framer, &all_zero);
    return jfr_fail(err, JFR_UNSUPPORTED, "format %u.%u is unknown; its %" PRIu64 " bytes are lost",
                    header->major, header->minor, size);
}

/* JFR_OK with no chunk means that there was nothing in it. */
static jfr_status take_chunk(jfr_framer *framer, jfr_chunk **out, jfr_error *err)
{
    jfr_window *window = &framer->window;
    if (window->size < JFR_HEADER_BYTES) {
        jfr_error_set(err, JFR_TRUNCATED, "cut off after %zu bytes of its header", window->size);
        jfr_window_advance(window, window->size);
        jfr_framer_explain_end(framer, err);
        return JFR_TRUNCATED;
    }
    jfr_header header = jfr_header_decode(window->bytes);
    if (header.major == 0 && header.minor == 9)
        return jfr_take_legacy_chunk(framer, out, err);
    if (header.major < 1 || header.major > 2)
        return refuse_version(framer, &header, err);
    if (is_plainly_whole(framer, &header))
        return take_whole_chunk(framer, &header, out, err);
    return jfr_recover_chunk(framer, header, out, err);
}

jfr_status jfr_framer_next(jfr_framer *framer, jfr_chunk **out, jfr_error *err)
{
    jfr_window *window = &framer->window;
    for (*out = NULL; !*out; framer->chunk_count++) {
        if (framer->done)
            return JFR_END;
        jfr_window_fill(window, JFR_HEADER_BYTES);
        if (window->size == 0)
            return end_of_content(framer, err);
        uint64_t offset = window->offset;
        bool is_chunk = jfr_has_magic(window->bytes, window->size);
        jfr_status status = is_chunk ? take_chunk(framer, out, err) : skip_junk(framer, err);
        if (window->failure.status == JFR_NOMEM || status == JFR_NOMEM) {
            jfr_chunk_free(*out);
            *out = NULL;
            framer->done = true;
            return jfr_fail_nomem(err);
        }
        if (status != JFR_OK) {
            if (is_chunk)
                jfr_locate_error(err, framer->origin->name, framer->chunk_count++, offset);
            return status;
        }
    }
    return JFR_OK;
}
