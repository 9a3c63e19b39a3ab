/* Which chunks belong together. A stream is one producer's chunks in one process. Streams of one
 * file that overlap in time, or with the same JVM start time and pid, are one process. */
#ifndef JFRKIT_DATASET_STREAMS_H
#define JFRKIT_DATASET_STREAMS_H

#include "base/vec.h"
#include "dataset/chunk_context.h"
#include "dataset/chunk_time.h"
#include "dataset/producer.h"
#include "dataset/settings.h"

typedef struct {
    producer_kind producer;
    int64_t start_ns, end_ns;
    jvm_identity jvm;
    sampling_settings settings; /* As of its latest chunk. */
    uint32_t process; /* From 0, in order of appearance. Set by streams_find_processes(). */
    size_t first_file, last_file;
    uint64_t thread_type_id;
    int64_t latest_start_ns, latest_start_ticks, ticks_per_second; /* Of its latest chunk. */
} stream_info;

typedef struct {
    jvm_identity jvm;
    int64_t start_ns, end_ns;
    unsigned producers; /* PRODUCER_BITs. */
} process_info;

enum {
    OPEN_STREAMS = 8
};

typedef struct {
    JFR_VEC(stream_info) list;
    JFR_VEC(process_info) processes; /* Set by streams_find_processes(). */
    uint32_t open[OPEN_STREAMS];     /* Those that a chunk may continue, the latest used first. */
    size_t open_count;
} stream_table;

/* The stream that the chunk continues, or a new one. UINT32_MAX when memory runs out. */
uint32_t streams_place(stream_table *streams, const jfr_dataset_chunk *chunk);

/* A chunk of this stream was met again in this file, so the chunks after it may continue it. */
void streams_resume(stream_table *streams, uint32_t stream, size_t file);

/* Call when all chunks are placed. False when memory runs out. */
bool streams_find_processes(stream_table *streams);

void streams_free(stream_table *streams);

#endif
