/* jfrkit: recordings to flame graphs and other formats of profiles.
 * SPDX-License-Identifier: Apache-2.0
 *
 * This is all of jfr2flame but its command line, and the manual's page on converting says what each
 * option does. Nothing here prints, exits, or is signal-safe; calls may run on several threads.
 */
#ifndef JFRKIT_CONVERT_H
#define JFRKIT_CONVERT_H

#include <jfrkit/dataset.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Zero means default. New fields go at the end and leave no padding. */
typedef struct {
    size_t struct_size; /**< sizeof as the caller compiled it; JFR_CONVERT_OPTS sets it. */
    const char *format; /**< See jfr_format_name(). Default: by the output's name, or "html". */
    uint64_t flags;     /**< JFR_CONVERT_ flags. */

    /** Such as "cpu,alloc". Default: all, or the first with samples if the format holds one. */
    const char *kinds;
    const char *event;  /**< Any event type, as a kind of profile. */
    const char *weight; /**< The field of that event to add up. */
    const char *source; /**< The event type or producer to take a kind from. */
    double tail;        /**< With JFR_CONVERT_TAIL: the last share of the time to leave out. */

    jfr_text_list include, exclude; /**< Java regular expressions for a frame's whole name. */
    const char *states;             /**< Thread states, such as "runnable,sleeping". */
    int64_t latency_ns; /**< With JFR_CONVERT_LATENCY: only samples in a span this long. */
    const char *tag;    /**< Only samples in a span with this tag. */

    int64_t skip;             /**< Frames to leave out at the root. */
    double grain;             /**< Keep one sample in so many. */
    double min_width_percent; /**< Leave out narrower frames. */
    const char *title;        /**< Default: the names of the inputs. */
    const char *highlight;    /**< The search that a page opens with. */

    const char *service_name; /**< OTLP's service.name. */
    jfr_text_list resources;  /**< OTLP resource attributes, each KEY=VALUE. */
    int64_t body_limit_bytes; /**< Of an OTLP body, before compression. */

    jfr_text_list spans;     /**< Event types whose events are spans, and their fields labels. */
    jfr_text_list labels;    /**< Only samples so labelled, each KEY=VALUE. */
    jfr_text_list by_labels; /**< Keys: put each stack under a frame [KEY=VALUE] for each. */

    /** "collector" or "pyroscope": shape and split OTLP for that server's default limits. */
    const char *otlp_server;

    int64_t limit; /**< The most rows of "flat" (default: 30), or stacks of "traces" (10). */
} jfr_convert_opts;
#define JFR_CONVERT_OPTS(...)                                                                      \
    ((jfr_convert_opts){.struct_size = sizeof(jfr_convert_opts), __VA_ARGS__})

enum {
    JFR_CONVERT_TOTAL = 1 << 0,          /**< Add up time or bytes, not samples. */
    JFR_CONVERT_DIFF = 1 << 1,           /**< Compare two inputs: the base, and the new one. */
    JFR_CONVERT_NORMALIZE = 1 << 2,      /**< A diff compares shares. */
    JFR_CONVERT_LEAK = 1 << 3,           /**< Native memory less what was freed. */
    JFR_CONVERT_TAIL = 1 << 4,           /**< `tail` is set. Default: a tenth. */
    JFR_CONVERT_LATENCY = 1 << 5,        /**< `latency_ns` is set. */
    JFR_CONVERT_THREADS = 1 << 6,        /**< Put each stack under its thread. */
    JFR_CONVERT_CLASSIFY = 1 << 7,       /**< Put each stack under a category such as [gc]. */
    JFR_CONVERT_MARK_TRUNCATED = 1 << 8, /**< Put truncated stacks under [truncated]. */
    JFR_CONVERT_LINES = 1 << 9,          /**< Show line numbers. */
    JFR_CONVERT_BCI = 1 << 10,           /**< Show bytecode indexes. */
    JFR_CONVERT_SIMPLE = 1 << 11,        /**< Leave out packages. */
    JFR_CONVERT_DOT = 1 << 12,           /**< Write java.lang.String for java/lang/String. */
    JFR_CONVERT_NORM = 1 << 13,          /**< Name hidden classes without their addresses. */
    JFR_CONVERT_NO_SUFFIX = 1 << 14,     /**< Leave _[j] and the like off collapsed text. */
    JFR_CONVERT_REVERSE = 1 << 15,       /**< Merge stacks from the leaf. */
    JFR_CONVERT_INVERTED = 1 << 16,      /**< Draw the other way up. */
    JFR_CONVERT_TIMESTAMPS = 1 << 17,    /**< OTLP keeps each event's time. */
    JFR_CONVERT_SPLIT = 1 << 18,         /**< OTLP goes on in NAME.part2.otlp and so on. */
    JFR_CONVERT_REJOIN = 1 << 24,        /**< Infer the missing roots of truncated stacks. */
};

/** Converts recordings, collapsed text and flame graph pages into one output, which may be "-" for
 *  standard output. A file appears whole or not at all, and replaces what was there, unless that
 *  is an input. Notes and damage go to the listener of `inputs`. opts may be NULL.
 *  Fails as jfr_dataset_open() and jfr_dataset_scan() do, with JFR_INVALID for options that do not
 *  fit each other or the inputs, with JFR_LIMIT, and with JFR_IO for the output. */
JFR_API jfr_status jfr_convert(const jfr_dataset_opts *inputs, const jfr_convert_opts *opts,
                               const char *output, jfr_error *err);

/** The names of the formats, counted from 0. NULL past the last. */
JFR_API const char *jfr_format_name(size_t index);

#ifdef __cplusplus
}
#endif

#endif
