/* How classes, frames, threads and kinds are written. */
#ifndef JFRKIT_PROFILE_NAMES_H
#define JFRKIT_PROFILE_NAMES_H

#include "profile/profile.h"

typedef struct {
    bool dot;    /* java.lang.String for java/lang/String */
    bool simple; /* String */
    bool norm;   /* Lambdas and other hidden classes without their addresses and counters. */
    /* With norm: also without the 12 of $$Lambda$12, which differs between runs. */
    bool no_counter;
} name_style;

/* Appends a class's name as the JVM gave it, in this style; an array as int[][]. */
void put_class_name(jfr_buffer *out, jfr_string name, name_style style);

/* Class.method, with :line and @bci where the location has them. */
void put_location_name(jfr_buffer *out, const profile *model, uint32_t location);

/* [name tid=N] */
void put_thread_name(jfr_buffer *out, const profile *model, uint32_t thread);

/* "_[j]" and the like, or "". */
const char *frame_type_suffix(frame_type type);

const char *kind_option(profile_kind kind); /* "alloc", as in --alloc */
const char *kind_title(profile_kind kind);  /* "Allocation" */
const char *unit_name(profile_unit unit);   /* "bytes" */

#endif
