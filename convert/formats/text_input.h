/* Inputs that are text: collapsed stacks, our pages and async-profiler's. Each may be UTF-8 or
 * UTF-16, plain or compressed. */
#ifndef JFRKIT_CONVERT_TEXT_INPUT_H
#define JFRKIT_CONVERT_TEXT_INPUT_H

#include "base/diagnostics.h"
#include "base/stream.h"
#include "page/page.h"

bool looks_like_page(jfr_string start);

/* Adds a page, or else collapsed text, to the model. Our own pages bring their kinds, and all else
 * is KIND_TEXT. Lines that cannot be read are damage. The stream stays the caller's. size_bytes is
 * for progress, and 0 if unknown. */
jfr_status read_text_input(profile *model, page_reports *reports, jfr_stream *raw,
                           uint64_t size_bytes, const char *name, const jfr_listener *listener,
                           jfr_error *err);

#endif
