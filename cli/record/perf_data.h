/* The counters that HotSpot shares in its hsperfdata file, as far as attaching needs them. */
#ifndef JFRKIT_CLI_RECORD_PERF_DATA_H
#define JFRKIT_CLI_RECORD_PERF_DATA_H

#include "base/text.h"

/* All false where the file does not say. */
typedef struct {
    bool is_starting;
    bool allows_attach, forbids_attach;
    jfr_string command; /* The main class or jar, and its arguments. Borrowed from the file. */
} perf_data;

perf_data perf_data_parse(jfr_string file);

#endif
