/* Threads, classes and methods under the names that a Java programmer knows them by. */
#ifndef JFRKIT_DATASET_JAVA_NAMES_H
#define JFRKIT_DATASET_JAVA_NAMES_H

#include "base/text.h"

#include <jfrkit/reader.h>

typedef struct {
    bool dot;    /* java.lang.String for java/lang/String */
    bool simple; /* String */
    bool norm;   /* Generated classes without what differs between runs: addresses and counters. */
} name_style;

/* Appends a class's name as the JVM gave it, in this style; an array as int[][]. */
void put_class_name(jfr_buffer *out, jfr_string name, name_style style);

/* Whether the class belongs to the JDK, by its package, with slashes or dots. */
bool class_is_of_jdk(jfr_string name);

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

/* java.lang.String.format, or the bare name of a C function. Gives the size of the class's name. */
size_t put_method(jfr_buffer *out, jfr_value method);

/* Whether the class is the JDK's own or a JVM language's, by its package, with dots or slashes. */
bool is_runtime_class(jfr_string name);

/* (String, int[]) */
void put_parameters(jfr_buffer *out, jfr_string descriptor);

#endif
