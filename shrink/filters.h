/* What the options leave out, as far as a type or a value alone decides it. */
#ifndef JFRKIT_SHRINK_FILTERS_H
#define JFRKIT_SHRINK_FILTERS_H

#include <jfrkit/shrink.h>

#include <string.h>

bool filters_are_set(const jfr_shrink_opts *filters);
bool filters_name_threads(const jfr_shrink_opts *filters);
bool filters_keep_type(const jfr_shrink_opts *filters, const jfr_type *type);
bool filters_keep_thread(const jfr_shrink_opts *filters, jfr_value thread);
bool filters_blank_field(const jfr_shrink_opts *filters, const jfr_type *type,
                         const jfr_field *field);
bool is_old_object_event(const jfr_type *type);

static inline bool is_named(const jfr_type *type, const char *name)
{
    return strcmp(jfr_type_modern_name(type), name) == 0;
}

#endif
