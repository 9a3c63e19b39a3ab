/* The agent's file descriptors. They live in the program's table, where the program may close them
 * or put its own in their place. So they are moved to high numbers, are known by a handle, and are
 * checked before each use. A forked child keeps none. All of this is thread-safe and signal-safe.
 *
 * A table of its own would not suit the recording thread: the JVM and other agents run code on it
 * that writes to their logs and sockets. */
#ifndef JFRKIT_AGENT_OS_DESCRIPTORS_H
#define JFRKIT_AGENT_OS_DESCRIPTORS_H

#include <stdbool.h>

/* A handle, and no descriptor's number. -1 is none. */
typedef int agent_descriptor;

/* As open(), with O_CLOEXEC and the mode 0666. -1 and errno on failure. */
agent_descriptor agent_descriptor_open(const char *path, int flags);

/* Takes a perf event that has just been opened, and closes it on failure. Fails with EMFILE when
 * the agent would hold more than half of RLIMIT_NOFILE. Passes -1 and its errno through. */
agent_descriptor agent_descriptor_adopt_perf_event(int fd);

/* The number to use now, and not to keep; -1 and EBADF if it is no longer ours. */
int agent_descriptor_fd(agent_descriptor descriptor);

/* Frees the handle, and closes the descriptor if it is still ours. False if close() fails, with its
 * errno; otherwise errno is kept. */
bool agent_descriptor_close(agent_descriptor descriptor);

/* Gives the calling thread an empty table of its own, where Linux can (5.9). Only for a thread that
 * runs no code but ours, uses no other thread's descriptors, and prints nothing. */
void agent_descriptors_unshare(void);

void agent_descriptors_forked(void);

#endif
