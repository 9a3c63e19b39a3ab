/* The caller's options, checked and turned into what each step needs to know. Read-only. */
#ifndef JFRKIT_PROFILE_COLLECT_REQUEST_H
#define JFRKIT_PROFILE_COLLECT_REQUEST_H

#include "dataset/catalog.h"
#include "profile/collect/collect.h"

typedef struct {
    const collect_options *options;
    unsigned kinds, event_sources;
    int64_t from_ns, to_ns;
    bool reads_labels;
    bool fits_spans;    /* Samples keep their threads and times, to be matched with spans. */
    bool within_spans;  /* Samples count only inside a span. */
    bool keeps_threads; /* For the output, or to match spans. */
    unsigned timed_event_event_sources; /* Those whose events are kept one by one. */
    bool needs_times;
} collect_request;

/* JFR_INVALID for a source or a state that no recording could have. */
jfr_status request_make(collect_request *request, const collect_options *options, int64_t from_ns,
                        int64_t to_ns, jfr_error *err);

/* Makes the request keep what it takes to match samples with spans. */
void request_fit_spans(collect_request *request);

/* Whether the type is among those that were named as spans. */
bool request_names_span(const collect_request *request, const jfr_type *type);

static inline jfr_string label_key_of(const char *pair)
{
    return (jfr_string){pair, strcspn(pair, "=")};
}

/* Whether --state lets it through. The state is without its "STATE_". */
bool request_wants_state(const collect_request *request, jfr_string state);

/* Whether --source has a say in this kind. */
bool request_names_source_of(const collect_request *request, profile_kind kind);

#endif
