/* jfrkit: recordings made small. SPDX-License-Identifier: Apache-2.0
 *
 * This is `jfrkit shrink` without its command line, and the manual's page on shrinking says what
 * each option does. Nothing here prints, exits, or is signal-safe; calls may run on several
 * threads.
 */
#ifndef JFRKIT_SHRINK_H
#define JFRKIT_SHRINK_H

#include <jfrkit/dataset.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Zero means default, which leaves nothing out. New fields go at the end and leave no padding. */
typedef struct {
    size_t struct_size; /**< sizeof as the caller compiled it; JFR_SHRINK_OPTS sets it. */
    uint64_t flags;     /**< JFR_SHRINK_ flags. */
    /** Each item is a filter: names or globs, separated by commas. An event must pass every one. */
    jfr_text_list include_events, exclude_events;
    jfr_text_list include_categories, exclude_categories;
    jfr_text_list include_threads, exclude_threads;
    /** Chunks are joined until they have about this size, at most 1 GiB. Default: 16 MiB. */
    uint64_t join_bytes;
} jfr_shrink_opts;
#define JFR_SHRINK_OPTS(...)                                                                       \
    ((jfr_shrink_opts){.struct_size = sizeof(jfr_shrink_opts), __VA_ARGS__})

enum {
    JFR_SHRINK_REDACT = 1 << 0, /**< Leave out the environment, properties and command lines. */
    JFR_SHRINK_LAST_OLD_OBJECTS = 1 << 1, /**< Keep each process's last old objects only. */
    JFR_SHRINK_SAMPLED_THREADS = 1 << 2,  /**< Thread filters look at sampledThread too. */
    JFR_SHRINK_NO_JOIN = 1 << 3,          /**< Write one chunk for each that is read. */
};

/** Later releases add no fields. */
typedef struct {
    uint64_t events_before, events_after;
    uint64_t bytes_before, bytes_after; /**< Of the chunks, not compressed. */
    uint64_t file_bytes;                /**< Of the output as it is stored. */
} jfr_shrink_totals;

/** Writes the inputs as one valid recording, in which every event that is kept keeps every value.
 *  The output may be "-" for standard output, and is compressed if it ends in .gz, .lz4, .zst or
 *  .xz. It appears whole or not at all, and replaces what was there, unless that is an input.
 *  Notes and damage go to the listener of `inputs`. opts and totals may be NULL.
 *  Fails as jfr_dataset_open() and jfr_dataset_scan() do, with JFR_LIMIT, with JFR_UNSUPPORTED for
 *  inputs that cannot share a clock, and with JFR_IO for the output. */
JFR_API jfr_status jfr_shrink(const jfr_dataset_opts *inputs, const jfr_shrink_opts *opts,
                              const char *output, jfr_shrink_totals *totals, jfr_error *err);

#ifdef __cplusplus
}
#endif

#endif
