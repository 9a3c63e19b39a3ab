/* Notices a new library at the first dlsym, before its code has had much chance to run, and a new
 * JVM as it is created. The recording thread's polling covers what this misses. */
#ifndef JFRKIT_AGENT_SAMPLING_LOADER_WATCH_H
#define JFRKIT_AGENT_SAMPLING_LOADER_WATCH_H

/* For good. For the recording thread. */
void loader_watch_start(void);

#endif
