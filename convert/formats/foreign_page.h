/* Reads the flame graph pages of async-profiler 2.0 and later. */
#ifndef JFRKIT_CONVERT_FOREIGN_PAGE_H
#define JFRKIT_CONVERT_FOREIGN_PAGE_H

#include "base/diagnostics.h"
#include "profile/profile.h"

/* Adds its stacks to KIND_TEXT. The page's script is parsed as data, and never run. */
jfr_status read_foreign_page(profile *model, jfr_string text, const char *name,
                             const jfr_listener *listener, jfr_error *err);

#endif
