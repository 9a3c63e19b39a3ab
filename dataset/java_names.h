/* Threads, classes and methods under the names that a Java programmer knows them by. */
#ifndef JFRKIT_DATASET_JAVA_NAMES_H
#define JFRKIT_DATASET_JAVA_NAMES_H

#include "base/text.h"

#include <jfrkit/reader.h>

/* The types that are shown as more than their fields. */
typedef enum {
    ROLE_OTHER,
    ROLE_THREAD,
    ROLE_CLASS,
    ROLE_CLASS_LOADER,
    ROLE_METHOD,
    ROLE_STACK_TRACE,
    ROLE_FRAME,
    ROLE_OLD_OBJECT,
} type_role;

type_role role_of(const jfr_type *type);

/* Its Java name, or else the system's. */
jfr_string thread_name(jfr_value thread);

/* java.lang.String or int[][]. */
void put_class(jfr_buffer *out, jfr_value type);

/* java.lang.String.format, or the bare name of a C function. */
void put_method(jfr_buffer *out, jfr_value method);

/* (String, int[]) */
void put_parameters(jfr_buffer *out, jfr_string descriptor);

#endif
