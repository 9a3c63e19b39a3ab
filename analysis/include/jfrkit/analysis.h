/* jfrkit: events as Apache Arrow tables, and reports as JSON. SPDX-License-Identifier: Apache-2.0
 *
 * Nothing here prints, exits, or is signal-safe; calls may run on several threads.
 */
#ifndef JFRKIT_ANALYSIS_H
#define JFRKIT_ANALYSIS_H

#include <jfrkit/dataset.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Of Arrow's C stream interface. Arrow's abi.h, or nanoarrow, defines it. */
struct ArrowArrayStream;

/** Zero means default. New fields go at the end and leave no padding. */
typedef struct {
    size_t struct_size; /**< sizeof as the caller compiled it; JFR_ARROW_OPTS sets it. */
    const char *event;  /**< The type, such as "jdk.FileRead" or "FileRead". Required. */
    /** Paths or column names, separated by commas. Default: the columns of `jfrkit table`, and
     *  stackTrace. */
    const char *fields;
    /** Asked after each diagnostic, with the listener's context. False fails the stream with the
     *  diagnostic's text. */
    bool (*goes_on)(void *context, const jfr_diagnostic *diagnostic);
} jfr_arrow_opts;
#define JFR_ARROW_OPTS(...) ((jfr_arrow_opts){.struct_size = sizeof(jfr_arrow_opts), __VA_ARGS__})

/** Streams the events of one type, in file order and in bounded memory. Times are timestamps in
 *  UTC, spans are durations, and constants and stack traces are dictionaries of text. The columns
 *  are those of the first chunk that declares the type.
 *
 *  The options and the inputs' data are copied. A thread of the stream reads ahead until the caller
 *  releases it, but the listener is called only inside this function and get_next(), and gets no
 *  progress. Arrays may outlive the stream.
 *  Fails as jfr_dataset_open() and jfr_dataset_scan() do, and with JFR_INVALID for an event type
 *  or a field that the inputs lack. */
JFR_API jfr_status jfr_arrow_events(struct ArrowArrayStream *out, const jfr_dataset_opts *inputs,
                                    const jfr_arrow_opts *opts, jfr_error *err);

/** Writes what `jfrkit REPORT --json` does, where the report is "summary", "analyze" or "leaks",
 *  the last with all groups and frames. The output may be "-" for standard output. A file appears
 * whole or not at all, and replaces what was there, unless that is an input. Fails as
 * jfr_dataset_open() and jfr_dataset_scan() do, with JFR_INVALID for another report, and with
 * JFR_IO for the output. */
JFR_API jfr_status jfr_report(const jfr_dataset_opts *inputs, const char *report,
                              const char *output, jfr_error *err);

#ifdef __cplusplus
}
#endif

#endif
