/* Starts a recording as the library loads, if JFRKIT_AGENT asks for one. */
#include "agent/os/log.h"
#include "agent/session/commands.h"

#include <jfrkit/agent.h>

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define COMMAND_VARIABLE "JFRKIT_AGENT"
/* Set to the id of the first process, so that those it starts know that they are not it. */
#define OWNER_VARIABLE "JFRKIT_AGENT_PID"
/* The id of the process that last ran the command, and the command. */
#define LAST_RUN_VARIABLE "JFRKIT_AGENT_LAST_RUN"

/* Inside dlopen the loader holds a lock that the recording thread would wait for, and we for it.
 * A library is not yet in the program's scope then. */
static bool came_with_the_program(void)
{
    void *program = dlopen(NULL, RTLD_LAZY);
    return program && dlsym(program, "jfr_agent_execute") == (void *)jfr_agent_execute;
}

/* A process that has replaced itself by exec, as the java launcher may, is still the first. */
static bool is_first_process(void)
{
    char pid[16];
    snprintf(pid, sizeof pid, "%d", (int)getpid());
    const char *owner = getenv(OWNER_VARIABLE);
    if (!owner)
        setenv(OWNER_VARIABLE, pid, 1);
    return !owner || strcmp(owner, pid) == 0;
}

/* Whether this process ran the same command before it replaced itself by exec. */
static bool ran_before_exec(const char *command)
{
    char *run;
    if (asprintf(&run, "%d:%s", (int)getpid(), command) < 0)
        return false;
    const char *last = getenv(LAST_RUN_VARIABLE);
    bool is_same = last && strcmp(last, run) == 0;
    setenv(LAST_RUN_VARIABLE, run, 1);
    free(run);
    return is_same;
}

/* Where "-%p" goes in the command to give this process its own file; NULL if it has one. */
static const char *place_for_pid(const char *command)
{
    const char *file = NULL;
    for (const char *option = command; option; option = strchr(option, ',')) {
        option += *option == ',';
        if (strncmp(option, "file=", 5) == 0)
            file = option + 5;
    }
    size_t size = file ? strcspn(file, ",") : 0;
    if (!file || memmem(file, size, "%p", 2))
        return NULL;
    const char *slash = memrchr(file, '/', size), *name = slash ? slash + 1 : file;
    const char *extension = memmem(name, size - (size_t)(name - file), ".jfr", 4);
    return extension ? extension : name + strcspn(name, ".,");
}

__attribute__((constructor)) static void start_from_environment(void)
{
    const char *command = secure_getenv(COMMAND_VARIABLE);
    if (!command || !*command)
        return;
    if (!came_with_the_program()) {
        agent_log(COMMAND_VARIABLE " is ignored, as the library was neither preloaded nor linked");
        return;
    }
    const char *place = is_first_process() ? NULL : place_for_pid(command);
    const char *rest = place ? place : strchr(command, '\0');
    char *adapted;
    if (asprintf(&adapted, "%.*s%s%s%s", (int)(rest - command), command, place ? "-%p" : "", rest,
                 ran_before_exec(command) ? ",append" : "") < 0)
        return;
    agent_run_command(adapted);
    free(adapted);
}
