/* Which chunks belong together. A stream is one producer's chunks in one process. Streams of one
 * file that overlap in time, or with the same JVM start time and pid, are one process. */
#ifndef JFRKIT_CONVERT_STREAMS_H
#define JFRKIT_CONVERT_STREAMS_H

#include "base/vec.h"

#include <jfrkit/reader.h>

typedef enum {
    PRODUCER_JDK,
    PRODUCER_ASYNC_PROFILER,
    PRODUCER_DATADOG,
    PRODUCER_JFRKIT,
} producer_kind;

producer_kind producer_of(const jfr_schema *schema);
const char *producer_name(producer_kind producer);

/* From jdk.JVMInformation. Zeroed where the recording has none. */
typedef struct {
    int64_t pid, start_ms;
    char name[96], version[256];
} jvm_identity;

/* Reads a jdk.JVMInformation event. */
jvm_identity jvm_identity_of(const jfr_event *event);

typedef struct {
    producer_kind producer;
    int64_t start_ns, end_ns;
    jvm_identity jvm; /* Set by whoever reads the events. */
    uint32_t process; /* From 0, in order of appearance. Set by streams_find_processes(). */
    size_t input, first_file, last_file;
    int64_t latest_start_ns, latest_start_ticks, ticks_per_second; /* Of its latest chunk. */
} stream_info;

typedef struct {
    JFR_VEC(stream_info) list;
    uint32_t process_count;
} stream_table;

/* The stream that the chunk continues, or a new one. UINT32_MAX when memory runs out. */
uint32_t streams_place(stream_table *streams, const jfr_chunk *chunk, size_t input, size_t file);

/* Call when all chunks are placed and their JVMs noted. False when memory runs out. */
bool streams_find_processes(stream_table *streams);

void streams_free(stream_table *streams);

#endif
