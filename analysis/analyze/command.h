/* The command of a finding, ready to be pasted into a shell. */
#ifndef JFRKIT_ANALYSIS_ANALYZE_COMMAND_H
#define JFRKIT_ANALYSIS_ANALYZE_COMMAND_H

#include "analysis/analyze.h"

/* Appends about->command, with the finding's range of time and its JVM's files for {input}. The
 * dataset may be NULL. */
void put_command(jfr_buffer *out, const finding *about, const jfr_dataset *dataset,
                 bool hides_folders);

#endif
