/* jfrkit: a set of recordings as one whole. SPDX-License-Identifier: Apache-2.0
 *
 * A dataset expands directories, counts a chunk that several dumps hold once, reports damage and
 * goes on, and tells which JVM each chunk is of. A scan takes every chunk through visitors: in
 * parallel for the work, and in input order for the results, so that no result depends on the
 * number of workers.
 *
 * Use a dataset from one thread at a time. Nothing here prints, exits, or is signal-safe.
 */
#ifndef JFRKIT_DATASET_H
#define JFRKIT_DATASET_H

#include <jfrkit/reader.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct jfr_dataset jfr_dataset;

/** Later releases add no fields. */
typedef struct {
    const char *path; /**< A file, a pipe, a directory, or "-" for standard input. */
    const void *data; /**< If not NULL, the input's whole content, and path only names it. */
    size_t size;
} jfr_input;

/** Zero means default. New fields go at the end and leave no padding. */
typedef struct {
    size_t struct_size; /**< sizeof as the caller compiled it; JFR_DATASET_OPTS sets it. */
    const jfr_input *inputs;
    size_t input_count;
    /** The range of time to select: "30s" from the start, "-2m" from the end, epoch milliseconds,
     *  "14:05:00" or an ISO date. Default: all. */
    const char *from, *to;
    size_t jobs;    /**< Threads, the caller's among them. Default: one for each processor. */
    uint64_t flags; /**< JFR_DATASET_ flags. */
    const jfr_listener *listener;
} jfr_dataset_opts;
#define JFR_DATASET_OPTS(...)                                                                      \
    ((jfr_dataset_opts){.struct_size = sizeof(jfr_dataset_opts), __VA_ARGS__})

/** Count a chunk each time that it is met. */
#define JFR_DATASET_KEEP_DUPLICATES 1u
/** Copy pipes to temporary files, so that the dataset can be scanned more than once. */
#define JFR_DATASET_RESCAN 2u

/** Lists the files, and for a range that is relative to the recording reads the chunks' headers.
 *  The inputs' paths are copied, and their data is borrowed until the caller closes *out.
 *  On failure *out is NULL and the result is JFR_IO (an input does not exist), JFR_INVALID (no
 *  input, or no such time), JFR_UNSUPPORTED (an option of a later release) or JFR_NOMEM. */
JFR_API jfr_status jfr_dataset_open(jfr_dataset **out, const jfr_dataset_opts *opts,
                                    jfr_error *err);

/** NULL is allowed. */
JFR_API void jfr_dataset_close(jfr_dataset *dataset);

/** The selected time, in nanoseconds since the epoch, with both ends included. An open end is
 *  INT64_MIN or INT64_MAX. A scan gives every chunk: visitors apply the range to events. */
JFR_API void jfr_dataset_range(const jfr_dataset *dataset, int64_t *from_ns, int64_t *to_ns);

/** One jdk.ActiveSetting event. It borrows from its chunk. Later releases add no fields. */
typedef struct {
    uint64_t type_id; /**< Of the event type that it sets, in the chunk's schema. */
    jfr_string name, value;
    int64_t ticks; /**< When it was stated. */
} jfr_setting;

/** A chunk as a scan gives it. Later releases may add fields at the end. */
typedef struct {
    const jfr_chunk *chunk; /**< Loaded, and valid until the results are released. */
    /** Use these, not jfr_chunk_events(): of a chunk met before in a shorter form, only the rest.
     */
    jfr_events events;
    size_t input; /**< Its index among the inputs. */
    size_t file;  /**< Counts the files of all inputs. */
    /** Workers that have no chunk of their own, and could help with this one. */
    unsigned spare_jobs;
    /** The time that it covers: by its header or, where that has none, by its events. */
    int64_t start_ns, end_ns;

    /* These are known in merge, and not yet in work. */
    uint32_t stream;             /**< Numbers one producer's chunks in one process, from 0. */
    const jfr_setting *settings; /**< Those among `events`, in file order. */
    size_t setting_count;
} jfr_dataset_chunk;

/** Later releases add no fields. */
typedef struct {
    /** On any worker, at the same time as other calls. worker is below the number of jobs, and
     *  names state that no other call is using. The result may be dropped unmerged. May be NULL. */
    jfr_status (*work)(void *context, const jfr_dataset_chunk *chunk, unsigned worker,
                       void **result, jfr_error *err);
    /** One at a time, in input order. JFR_END ends the scan early without an error. */
    jfr_status (*merge)(void *context, const jfr_dataset_chunk *chunk, void *result,
                        jfr_error *err);
    /** For every result that is not NULL, merged or not, on any worker. May be NULL. */
    void (*release)(void *context, void *result);
    void *context;
} jfr_visitor;

/** The number of workers that a scan uses. */
JFR_API unsigned jfr_dataset_jobs(const jfr_dataset *dataset);

/** Takes each chunk through all the visitors, of which there may be none. Damage, and files that
 *  cannot be read, go to the listener. It fails with a visitor's result, with the reader's when no
 *  chunk at all could be read, with JFR_INVALID for a second scan of a pipe, or with JFR_NOMEM. */
JFR_API jfr_status jfr_dataset_scan(jfr_dataset *dataset, const jfr_visitor *visitors, size_t count,
                                    jfr_error *err);

/** A process that was recorded. Later releases may add fields at the end. */
typedef struct {
    int64_t pid, jvm_start_ms;          /**< 0 where the recording does not say. */
    const char *jvm_name, *jvm_version; /**< Empty where it does not. */
    int64_t start_ns, end_ns;           /**< Of its chunks, whatever the selected range. */
} jfr_process;

/** After a scan, and valid until the next. Processes are in the order of their first chunks, and
 *  past the count the result is NULL. */
JFR_API size_t jfr_dataset_process_count(const jfr_dataset *dataset);
JFR_API const jfr_process *jfr_dataset_process(const jfr_dataset *dataset, size_t index);

/** After a scan: the index of a stream's process, or JFR_NOT_FOUND. */
JFR_API size_t jfr_dataset_process_of(const jfr_dataset *dataset, uint32_t stream);

#ifdef __cplusplus
}
#endif

#endif
