/* What a jfr_writer is. */
#ifndef JFRKIT_WRITER_STATE_H
#define JFRKIT_WRITER_STATE_H

#include "writer/constants.h"
#include "writer/destination.h"

typedef struct {
    int64_t start_ns, start_ticks, ticks_per_second;
    int64_t monotonic_start_ns;
} writer_clock;

typedef struct {
    int64_t start_ticks, end_ticks;
    uint64_t sent_bytes; /* The destination has these; the writer's `records` follow them. */
    uint64_t checkpoint_offset, metadata_offset; /* Of the latest, or 0. */
    uint64_t pending_bytes;
    bool has_events;
    bool is_described; /* By its caller, with these facts. */
    jfr_chunk_facts facts;
} writer_chunk;

struct jfr_writer {
    jfr_catalog catalog;
    jfr_constants constants;
    jfr_destination destination;
    value_encoding encoding;
    jfr_buffer records; /* Until a part is sent, it begins with room for the header. */
    writer_chunk chunk;
    uint64_t chunk_index;
    writer_clock clock;
    catalog_region region;
    jfr_resolver resolve;
    void *resolve_context;
    bool is_resolving;
    jfr_error failure, refusal; /* The first of each. */
    jfr_error last;             /* Where a call in progress describes what went wrong. */
};

/* The first failure, described in writer->last, ends all writing. Returns the status. */
static inline jfr_status jfr_writer_note_failure(jfr_writer *writer, jfr_status status)
{
    if (status != JFR_OK && writer->failure.status == JFR_OK)
        writer->failure = writer->last;
    return status;
}

/* The same, but a refused argument (JFR_INVALID) is only remembered. */
static inline jfr_status jfr_writer_note(jfr_writer *writer, jfr_status status)
{
    if (status != JFR_INVALID)
        return jfr_writer_note_failure(writer, status);
    if (writer->refusal.status == JFR_OK)
        writer->refusal = writer->last;
    return status;
}

/* builtins.c */
jfr_status jfr_writer_add_builtins(jfr_writer *writer);

/* chunk.c. A failure is described in writer->last, and is always to be sticky. */
void jfr_writer_begin_chunk(jfr_writer *writer, int64_t start_ticks);
void jfr_writer_put_record(jfr_writer *writer, uint64_t type_id, const jfr_buffer *payload);
jfr_status jfr_writer_check_records(jfr_writer *writer);
jfr_status jfr_writer_flush_chunk(jfr_writer *writer, int64_t now_ticks);
jfr_status jfr_writer_finish_chunk(jfr_writer *writer, int64_t now_ticks);

#endif
