/* Tells the user of a bound on the time that lies outside the recording. */
#ifndef JFRKIT_DATASET_RANGE_NOTE_H
#define JFRKIT_DATASET_RANGE_NOTE_H

#include "dataset/dataset.h"

/* After a scan. */
void note_bounds_outside(const jfr_dataset *dataset);

#endif
