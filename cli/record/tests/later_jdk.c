/* Preloaded, it makes a JVM of today behave as later ones do. Long thread names lose their middle,
 * as from JDK 26. With $ALT_TEMP_DIR, the attach socket moves there, as with -XX:AltTempDir. */
#include "cli/record/tests/interpose.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int name_thread(unsigned long thread, const char *name) INTERPOSES("pthread_setname_np");
int rename_file(const char *from, const char *to) INTERPOSES("rename");

/* An older JVM has cut the name by now. */
int name_thread(unsigned long thread, const char *name)
{
    static const char *const names[][2] = {
        {"VM Periodic Tas", "VM Peri..Thread"},
        {"Signal Dispatch", "Signal ..atcher"},
    };
    for (size_t at = 0; at < sizeof names / sizeof *names; at++)
        name = strcmp(name, names[at][0]) == 0 ? names[at][1] : name;
    return NEXT(name_thread, "pthread_setname_np")(thread, name);
}

/* The listener binds a temporary name, and then gives the socket its own. */
int rename_file(const char *from, const char *to)
{
    char moved[PATH_MAX];
    const char *folder = getenv("ALT_TEMP_DIR");
    if (folder && strncmp(to, "/tmp/.java_pid", strlen("/tmp/.java_pid")) == 0) {
        snprintf(moved, sizeof moved, "%s%s", folder, to + strlen("/tmp"));
        to = moved;
    }
    return NEXT(rename_file, "rename")(from, to);
}
