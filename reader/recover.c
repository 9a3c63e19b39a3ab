#include "reader/recover.h"

#include "base/text.h"
#include "reader/bounds.h"
#include "reader/input/sniff.h"
#include "reader/salvage.h"

#include <inttypes.h>

enum {
    /* async-profiler's size for a chunk that it has yet to finish. */
    UNFINISHED_SIZE = 0x40000000,
};

typedef struct {
    jfr_header header;   /* As the chunk is to be read. */
    size_t extent;       /* The bytes of the input that belong to it. */
    size_t kept;         /* Those that are read. */
    jfr_string borrowed; /* Another chunk's metadata, to follow them. */
    jfr_error loss;
} recovered_chunk;

static bool record_fits(const jfr_window *window, uint64_t size, uint64_t offset, uint64_t type_id)
{
    jfr_record record;
    return jfr_record_at(window->bytes + offset, window->bytes + size, &record) &&
           record.type_id == type_id;
}

/* Whether all that the header promises is there. It may still hold damage, to be met on reading. */
static bool header_matches_content(const jfr_window *window, const jfr_header *header)
{
    return jfr_header_is_consistent(header) && header->state != JFR_STATE_UPDATING &&
           header->size <= window->size &&
           record_fits(window, header->size, header->metadata_offset, JFR_RECORD_METADATA) &&
           (header->checkpoint_offset == 0 ||
            record_fits(window, header->size, header->checkpoint_offset, JFR_RECORD_CHECKPOINT));
}

/* A header inside a chunk means that the chunk was cut and another written after it, unless the
 * chunk ends where it says: then the header is some event's data. */
static size_t find_extent(jfr_framer *framer, const jfr_header *header)
{
    jfr_window *window = &framer->window;
    size_t extent = jfr_framer_reach_next_header(framer, 1);
    if (extent < header->size && header->size <= framer->max_chunk_bytes) {
        jfr_window_fill(window, header->size + sizeof JFR_MAGIC);
        if (header_matches_content(window, header) &&
            (window->size == header->size ||
             jfr_has_magic(window->bytes + header->size, window->size - header->size)) &&
            jfr_salvage_chunk(window->bytes, header->size).last_record.size == header->size)
            return header->size;
    }
    return extent;
}

static jfr_string lent_metadata(jfr_previous_metadata *previous_metadata, const jfr_header *header)
{
    const jfr_header *own = &previous_metadata->header;
    if (own->major != header->major || own->minor != header->minor ||
        own->ticks_per_second != header->ticks_per_second ||
        own->metadata_offset == JFR_HEADER_BYTES)
        return (jfr_string){0};
    if (previous_metadata->origin && previous_metadata->metadata.size == 0) {
        size_t size = JFR_MIN(own->size - own->metadata_offset, JFR_MAX_METADATA_BYTES);
        uint8_t *to = jfr_buffer_reserve(&previous_metadata->metadata, size);
        int64_t got = to ? jfr_read_at(previous_metadata->origin->fd, to, size,
                                       previous_metadata->file_offset + own->metadata_offset)
                         : 0;
        jfr_record record;
        if (got > 0 && jfr_record_at(to, to + got, &record))
            previous_metadata->metadata.size = record.size;
    }
    return jfr_buffer_string(&previous_metadata->metadata);
}

/* Whether a chunk's clock is that of the previous metadata's JVM, so that its type ids are too. */
static bool shares_clock(const jfr_header *previous_metadata, const jfr_header *header)
{
    double by_ticks = ((double)header->start_ticks - (double)previous_metadata->start_ticks) /
                      (double)previous_metadata->ticks_per_second;
    double by_wall = ((double)header->start_ns - (double)previous_metadata->start_ns) / 1e9;
    return header->start_ns == 0 || (by_ticks - by_wall < 1 && by_wall - by_ticks < 1);
}

static void recover_clock(recovered_chunk *recovered, const jfr_salvage *salvage,
                          const jfr_header *previous_metadata)
{
    jfr_header *header = &recovered->header;
    if (salvage->header_copy) {
        jfr_header copy = jfr_header_decode(salvage->header_copy);
        header->start_ns = copy.start_ns;
        header->duration_ns = copy.duration_ns;
        header->start_ticks = copy.start_ticks;
        header->ticks_per_second = copy.ticks_per_second;
        return;
    }
    if (header->start_ns == 0 && recovered->borrowed.size > 0) {
        double ticks = (double)previous_metadata->duration_ns / 1e9 *
                       (double)previous_metadata->ticks_per_second;
        header->start_ns = (int64_t)((uint64_t)previous_metadata->start_ns +
                                     (uint64_t)previous_metadata->duration_ns);
        header->start_ticks = (int64_t)((uint64_t)previous_metadata->start_ticks +
                                        (ticks > 0 && ticks < 0x1p62 ? (uint64_t)ticks : 0));
    }
    double ns = ((double)salvage->latest_ticks - (double)header->start_ticks) * 1e9 /
                (double)JFR_MAX(header->ticks_per_second, 1);
    if (header->duration_ns == 0 && ns > 0 && ns < 0x1p62)
        header->duration_ns = (int64_t)ns;
}

/* What is wrong with the chunk, as the first half of a message. */
static void describe_fault(const jfr_header *claimed, size_t extent, jfr_error *fault)
{
    bool never_finished = claimed->metadata_offset == 0 &&
                          (claimed->size <= JFR_HEADER_BYTES || claimed->size == UNFINISHED_SIZE);
    if (never_finished || claimed->state == JFR_STATE_UPDATING)
        jfr_error_set(fault, JFR_TRUNCATED, "its process was killed, or is still writing it");
    else if (jfr_header_is_consistent(claimed) && extent < claimed->size)
        jfr_error_set(fault, JFR_TRUNCATED, "cut off after %zu of its %" PRIu64 " bytes", extent,
                      claimed->size);
    else
        jfr_error_set(fault, JFR_CORRUPT, "its header does not match its content");
}

static void describe_loss(recovered_chunk *recovered, const jfr_header *claimed,
                          const jfr_salvage *salvage)
{
    jfr_error fault;
    describe_fault(claimed, recovered->extent, &fault);
    size_t whole = fault.status == JFR_TRUNCATED && claimed->metadata_offset != 0
                       ? JFR_MAX(claimed->size, recovered->extent)
                       : recovered->extent;
    if (recovered->kept == 0)
        jfr_error_set(&recovered->loss, fault.status,
                      "%s; its %zu events are lost, for it lacks the metadata to read them by",
                      fault.message, salvage->event_count);
    else if (salvage->last_flush.size > 0)
        jfr_error_set(&recovered->loss, fault.status,
                      "%s; it is read up to its last complete flush, and %zu bytes are lost",
                      fault.message, whole - recovered->kept);
    else
        jfr_error_set(&recovered->loss, fault.status,
                      "%s; %zu events are read and %zu bytes lost. Stacks and names are written "
                      "last, so the events may lack them",
                      fault.message, salvage->event_count, whole - recovered->kept);
}

static void salvage(jfr_framer *framer, recovered_chunk *recovered)
{
    jfr_header claimed = recovered->header, *header = &recovered->header;
    jfr_salvage salvage = jfr_salvage_chunk(framer->window.bytes, recovered->extent);
    jfr_chunk_end end = salvage.last_flush.size > 0 ? salvage.last_flush : salvage.last_record;
    bool is_live = claimed.state != JFR_STATE_FINISHED;
    if (is_live && end.size <= claimed.size && claimed.size <= recovered->extent &&
        header_matches_content(&framer->window, &claimed)) {
        recovered->kept = claimed.size;
        return;
    }
    if (end.metadata_offset == 0 && shares_clock(&framer->previous_metadata->header, header)) {
        recovered->borrowed = lent_metadata(framer->previous_metadata, header);
        end.metadata_offset = recovered->borrowed.size > 0 ? end.size : 0;
    }
    recover_clock(recovered, &salvage, &framer->previous_metadata->header);
    header->size = end.size + recovered->borrowed.size;
    header->checkpoint_offset = end.checkpoint_offset;
    header->metadata_offset = end.metadata_offset;
    header->state = is_live;
    recovered->kept = jfr_header_is_consistent(header) ? end.size : 0;

    /* What a live JVM has not flushed yet is no loss: it is not part of the recording. */
    bool flushed_all_it_claims =
        is_live && (claimed.state == JFR_STATE_UPDATING || end.size >= claimed.size);
    bool has_content = salvage.last_flush.size > 0 && recovered->kept > 0;
    bool awaits_first_flush = claimed.size == JFR_HEADER_BYTES && salvage.last_flush.size == 0 &&
                              framer->previous_metadata->header.size > 0;
    if (flushed_all_it_claims && awaits_first_flush)
        recovered->kept = 0;
    else if (!flushed_all_it_claims || !has_content)
        describe_loss(recovered, &claimed, &salvage);
}

static jfr_status hand_over(jfr_framer *framer, recovered_chunk *recovered, jfr_chunk **out,
                            jfr_error *err)
{
    jfr_window *window = &framer->window;
    uint64_t offset = window->offset;
    jfr_block block =
        jfr_window_cut(window, recovered->kept, recovered->borrowed.size, recovered->extent);
    if (!block.data)
        return jfr_fail_nomem(err);
    jfr_header_encode(&recovered->header, block.data);
    if (recovered->borrowed.size > 0)
        memcpy(block.data + recovered->kept, recovered->borrowed.data, recovered->borrowed.size);
    *out = jfr_chunk_new(window->shared, framer->origin, &recovered->header, framer->chunk_count,
                         offset, block);
    if (!*out)
        return jfr_fail_nomem(err);
    if (recovered->loss.status != JFR_OK)
        jfr_framer_explain_end(framer, &recovered->loss);
    jfr_chunk_begin_damaged(*out, &recovered->loss);
    return JFR_OK;
}

static jfr_status refuse_oversized(jfr_framer *framer, jfr_error *err)
{
    bool all_zero;
    jfr_framer_skip_to_next_header(framer, &all_zero);
    return jfr_fail(err, JFR_LIMIT, "larger than the limit of %zu bytes, and left out",
                    framer->max_chunk_bytes);
}

jfr_status jfr_recover_chunk(jfr_framer *framer, jfr_header header, jfr_chunk **out, jfr_error *err)
{
    jfr_window *window = &framer->window;
    if (header.size > framer->max_chunk_bytes && header.metadata_offset > 0 &&
        JFR_MAX(header.metadata_offset, header.checkpoint_offset) > framer->max_chunk_bytes / 2 &&
        jfr_header_is_consistent(&header))
        return refuse_oversized(framer, err);

    recovered_chunk recovered = {.header = header, .extent = find_extent(framer, &header)};
    if (header.size <= recovered.extent && header.size <= framer->max_chunk_bytes &&
        header.state == JFR_STATE_FINISHED && header_matches_content(window, &header)) {
        recovered.kept = recovered.extent = header.size;
        jfr_framer_remember_previous_metadata(framer, &header);
        return hand_over(framer, &recovered, out, err);
    }
    if (recovered.extent > framer->max_chunk_bytes)
        return refuse_oversized(framer, err);
    const char *mangling = jfr_text_mode_damage(window->bytes, recovered.extent);
    if (mangling) {
        framer->done = true;
        return jfr_fail(err, JFR_CORRUPT,
                        "the recording seems mangled by a text-mode transfer (%s); copy it again "
                        "as binary",
                        mangling);
    }
    salvage(framer, &recovered);
    if (recovered.kept > 0)
        return hand_over(framer, &recovered, out, err);
    jfr_window_advance(window, recovered.extent);
    if (recovered.loss.status != JFR_OK)
        jfr_framer_explain_end(framer, &recovered.loss);
    return jfr_error_copy(err, &recovered.loss);
}
