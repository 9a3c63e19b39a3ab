/* What the agent says about the completeness of its own recording, and the notes that report it. */
#ifndef JFRKIT_DATASET_SELF_CHECK_H
#define JFRKIT_DATASET_SELF_CHECK_H

#include "base/diagnostics.h"

#include <jfrkit/reader.h>

#define SELF_CHECK_LOST "jfrkit.Lost"
#define SELF_CHECK_CPU "jfrkit.CpuCheck"
#define SELF_CHECK_BACKOFF "jfrkit.Backoff"

enum {
    SELF_CHECK_MAX_NAMES = 6
};

/* Distinct texts, in the order met. Any beyond the limit are left out. */
typedef struct {
    size_t count;
    char items[SELF_CHECK_MAX_NAMES][120];
} self_check_names;

/* Zeroed, it is empty. */
typedef struct {
    int64_t samples_lost;
    int64_t used_ns; /* By the process, less the agent's own threads. */
    int64_t sampled_ns, longest_interval_ns;
    int64_t largest_factor;
    self_check_names cpu_loss_reasons, backed_off_kinds;
} self_check;

/* Passes over events of other types than the three above. */
void self_check_add_event(self_check *check, const jfr_event *event);
void self_check_merge(self_check *check, const self_check *other);

/* A note each for missing CPU time, dropped samples and back-off, where there is any. */
void self_check_report(const self_check *check, bool with_cpu, const jfr_listener *listener);

#endif
