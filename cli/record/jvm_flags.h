/* The flags that bear on attaching, from a JVM's command line, its environment and the files of
 * options that those name. Flags that a program passes to JNI_CreateJavaVM cannot be seen. */
#ifndef JFRKIT_CLI_RECORD_JVM_FLAGS_H
#define JFRKIT_CLI_RECORD_JVM_FLAGS_H

#include "base/text.h"

#include <limits.h>

typedef struct {
    bool disables_attach;        /* -XX:+DisableAttachMechanism */
    char alt_temp_dir[PATH_MAX]; /* -XX:AltTempDir (JDK-8384557), or empty. */
} jvm_flags;

/* proc is its folder in /proc. What cannot be read sets no flag. */
void jvm_flags_read(jvm_flags *flags, int proc);

/* The main class or jar in /proc/PID/cmdline, for a JVM without counters. Empty if there is none.
 */
jfr_string jvm_main_in_arguments(jfr_string arguments);

#endif
