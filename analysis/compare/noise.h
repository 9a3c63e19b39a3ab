/* Learns from the runs how they differ when the program does not. */
#ifndef JFRKIT_ANALYSIS_COMPARE_NOISE_H
#define JFRKIT_ANALYSIS_COMPARE_NOISE_H

#include "analysis/compare/method_sums.h"

/* `scales` has room for each run, and the model may point to it. `level` is the probability with
 * which a change of the whole program is found where there is none. False when memory runs out. */
bool fit_noise(noise_model *noise, measurement *scales, const method_sums *sums, double level);

#endif
