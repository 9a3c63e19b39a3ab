/* A visitor that notes each stream's JVM, so that the files of one JVM become one process. */
#ifndef JFRKIT_ANALYSIS_JVM_WATCH_H
#define JFRKIT_ANALYSIS_JVM_WATCH_H

#include "dataset/scan.h"

/* streams is the table that the scan is given. */
scan_visitor jvm_watch(stream_table *streams);

#endif
