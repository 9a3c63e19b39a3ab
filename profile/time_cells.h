/* Samples in time buckets (cells), at a resolution that keeps their number small. Each width
 * divides the next wider one, so sums made at any of them can be joined exactly. */
#ifndef JFRKIT_PROFILE_TIME_CELLS_H
#define JFRKIT_PROFILE_TIME_CELLS_H

#include "profile/profile.h"

enum {
    FINEST_CELL_NS = 10 * 1000 * 1000
};

/* The finest width that cuts this time into a few hundred cells at most. */
int64_t cell_width_for(int64_t duration_ns);

/* The part of the recordings' time that was selected. */
time_span selected_span(const profile *model);

/* The start of the cell, of the model's width, that holds the time. What began before the selected
 * span counts in its first cell. */
int64_t cell_of(const profile *model, int64_t time_ns);

/* Widens the cells, and leaves out earlier snapshots, until the times add no more to the number of
 * samples than an output can afford. */
void coarsen_times(profile *model);

/* Does nothing if the series has it already. */
void profile_add_snapshot(profile *model, profile_kind kind, profile_snapshot snapshot);

/* Of the sample's snapshot in the series' list, from 1. 0 if it is not there. */
size_t snapshot_number(const profile_series *series, const sample_key *key);

/* Whether no later snapshot of its process follows. */
static inline bool is_latest_snapshot(const profile_snapshot *list, size_t count, size_t number)
{
    return number == count || (number > 0 && list[number].process != list[number - 1].process);
}

#endif
