/* Which chunks belong together. A stream is one producer's chunks in one process. Streams of one
 * file that overlap in time, or with the same JVM start time and pid, are one process. */
#ifndef JFRKIT_DATASET_STREAMS_H
#define JFRKIT_DATASET_STREAMS_H

#include "base/vec.h"

#include <jfrkit/reader.h>

typedef enum {
    PRODUCER_JDK,
    PRODUCER_ASYNC_PROFILER,
    PRODUCER_DATADOG,
    PRODUCER_JFRKIT,
    PRODUCER_COUNT,
} producer_kind;

producer_kind producer_of(const jfr_schema *schema);
const char *producer_name(producer_kind producer);

static inline int64_t chunk_end_ns(const jfr_chunk_info *info)
{
    int64_t end_ns;
    if (__builtin_add_overflow(info->start_ns, info->duration_ns, &end_ns) || info->duration_ns < 0)
        return info->start_ns;
    return end_ns;
}

/* From jdk.JVMInformation. Zeroed where the recording has none. */
typedef struct {
    int64_t pid, start_ms;
    char name[96], version[256];
} jvm_identity;

/* Reads a jdk.JVMInformation event. */
jvm_identity jvm_identity_of(const jfr_event *event);

/* Looks through a chunk for that event. */
jvm_identity jvm_identity_in(const jfr_chunk *chunk);

typedef struct {
    producer_kind producer;
    int64_t start_ns, end_ns;
    jvm_identity jvm; /* Set by whoever reads the events. */
    uint32_t process; /* From 0, in order of appearance. Set by streams_find_processes(). */
    size_t first_file, last_file;
    uint64_t thread_type_id;
    int64_t latest_start_ns, latest_start_ticks, ticks_per_second; /* Of its latest chunk. */
} stream_info;

enum {
    OPEN_STREAMS = 8
};

typedef struct {
    JFR_VEC(stream_info) list;
    uint32_t process_count;
    uint32_t open[OPEN_STREAMS]; /* Those that a chunk may continue, the latest used first. */
    size_t open_count;
} stream_table;

/* The stream that the chunk continues, or a new one. UINT32_MAX when memory runs out.
 * jvm is the chunk's, if it is known yet, and otherwise zeroed. */
uint32_t streams_place(stream_table *streams, const jfr_chunk *chunk, const jvm_identity *jvm,
                       size_t file);

/* A chunk of this stream was met again in this file, so the chunks after it may continue it. */
void streams_resume(stream_table *streams, uint32_t stream, size_t file);

/* Call when all chunks are placed and their JVMs noted. False when memory runs out. */
bool streams_find_processes(stream_table *streams);

void streams_free(stream_table *streams);

#endif
