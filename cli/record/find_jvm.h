/* The JVM that a word of the command line means. */
#ifndef JFRKIT_CLI_RECORD_FIND_JVM_H
#define JFRKIT_CLI_RECORD_FIND_JVM_H

#include "base/error.h"

#include <sys/types.h>

/* The word is a process's id; its main class or jar as jps shows it, with or without the package or
 * folder; or "jps" for the only JVM. Wrong usage unless exactly one fits. No process is disturbed.
 */
jfr_status find_jvm(const char *word, pid_t *pid, jfr_error *err);

#endif
