/* jfrkit: what the reader, the writer and the agent share. SPDX-License-Identifier: Apache-2.0 */
#ifndef JFRKIT_COMMON_H
#define JFRKIT_COMMON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifndef JFR_API
#define JFR_API __attribute__((visibility("default")))
#endif

/** How a call ended. The numbers never change; later releases may add more. */
typedef enum {
    JFR_OK = 0,
    JFR_END = 1,         /**< Nothing is left to read. Not a failure. */
    JFR_TRUNCATED = 2,   /**< The input ends early. */
    JFR_CORRUPT = 3,     /**< The input contradicts its format. */
    JFR_NOT_JFR = 4,     /**< The input is some other kind of file. */
    JFR_UNSUPPORTED = 5, /**< A version, feature or option that this release does not have. */
    JFR_LIMIT = 6,       /**< Past one of the documented limits. */
    JFR_NOMEM = 7,       /**< Out of memory. */
    JFR_IO = 8,          /**< The system refused; see jfr_error.os_error. */
    JFR_INVALID = 9      /**< The caller broke a function's contract. */
} jfr_status;

/** What went wrong, for a person. Every function that takes one also accepts NULL, and fills it
 *  only when it fails. */
typedef struct {
    jfr_status status;
    int os_error;       /**< errno for JFR_IO, otherwise 0. */
    char message[1016]; /**< One line: the file, the cause and, for damage, chunk and offset. */
} jfr_error;

/** Borrowed UTF-8 text. It need not end in a NUL, and may hold one. A null string has no data. */
typedef struct {
    const char *data;
    size_t size;
} jfr_string;

/** Borrowed strings that end in a NUL. */
typedef struct {
    const char *const *items;
    size_t count;
} jfr_text_list;

typedef enum {
    JFR_SEVERITY_NOTE = 0,  /**< Worth knowing; nothing was lost. */
    JFR_SEVERITY_DAMAGE = 1 /**< Part of the input was lost. */
} jfr_severity;

/** Something that did not stop the work. Its strings are valid during the call that passes it, and
 *  all but code and text may be NULL. Later releases may add fields at the end. */
typedef struct {
    jfr_severity severity;
    const char *code;     /**< For programs, such as "duplicate-chunks". Never changes. */
    const char *text;     /**< For people: one line, which names the file if there is one. */
    const char *file;     /**< The input that it concerns. */
    const char *kind;     /**< The kind of profile that it concerns, such as "alloc". */
    const char *subjects; /**< Names that the code refers to, separated by commas. */
    const char *advice;   /**< What the listener's advise() wrote. */
} jfr_diagnostic;

/** Receives diagnostics and progress, from one thread at a time, in an order that does not depend
 *  on the number of workers. Any function may be NULL. Later releases add no fields. */
typedef struct {
    void (*diagnostic)(void *context, const jfr_diagnostic *diagnostic);
    /** Called first. May write what its user can do, in the program's own terms, such as the name
     *  of an option. A page shows that beside the text. */
    void (*advise)(void *context, const jfr_diagnostic *diagnostic, char *advice, size_t size);
    /** total_bytes is 0 where it is unknown, as for a pipe. */
    void (*progress)(void *context, uint64_t done_bytes, uint64_t total_bytes);
    void *context;
} jfr_listener;

/** The library's version, such as "1.2.3". */
JFR_API const char *jfr_version(void);

/** A few words for a status, such as "truncated input". Never NULL. */
JFR_API const char *jfr_status_text(jfr_status status);

#ifdef __cplusplus
}
#endif

#endif
