/* The names of the model's frames and threads, as text. */
#ifndef JFRKIT_PROFILE_NAMES_H
#define JFRKIT_PROFILE_NAMES_H

#include "dataset/java_names.h"
#include "profile/profile.h"

/* Class.method */
void put_method_name(jfr_buffer *out, const profile *model, uint32_t location);

/* Class.method, with :line and @bci where the location has them. */
void put_location_name(jfr_buffer *out, const profile *model, uint32_t location);

/* [name tid=N] */
void put_thread_name(jfr_buffer *out, const profile *model, uint32_t thread);

/* "_[j]" and the like, or "". */
const char *frame_type_suffix(frame_type type);

#endif
