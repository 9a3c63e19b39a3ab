/* HotSpot packs many routines, such as array copies and ciphers, into a few blobs. JVMTI tells
 * their names. */
#ifndef JFRKIT_AGENT_HOTSPOT_STUB_NAMES_H
#define JFRKIT_AGENT_HOTSPOT_STUB_NAMES_H

#include "agent/hotspot/hotspot.h"

/* Once. A JVM that will not tell leaves the blobs' names. */
void stub_names_collect(const hotspot *vm, const agent_jvm *jvm);

/* pc counts from the start of the code cache. */
const char *stub_name_at(uint32_t pc, const char *blob_name);

#endif
