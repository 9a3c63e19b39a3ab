/* Reads objects in the Java heap without the collector's barriers, as a signal handler must.
 *
 * An object may be moving. A pause can begin while the thread is in native code, and ZGC and
 * Shenandoah move objects at any time. So a reader notes whatever casts doubt on what it has read,
 * and its user then drops the result or proves it in another way. Guarded work. */
#ifndef JFRKIT_AGENT_HOTSPOT_OBJECTS_H
#define JFRKIT_AGENT_HOTSPOT_OBJECTS_H

#include "agent/hotspot/vm_structs.h"

/* Plain numbers are the addresses of the JVM's variables; 0 if it has none such. */
typedef struct {
    bool is_compressed, is_colored, is_forwarded;
    uintptr_t base;
    unsigned shift;
    uintptr_t bad_mask; /* ZGC's: the bits of a reference that needs the barrier. */
    uintptr_t is_in_pause, collections;
} heap_layout;

void heap_layout_read(heap_layout *heap, vm_structs *tables);

typedef struct {
    const heap_layout *heap;
    uint64_t epoch;
    bool is_doubtful;
} object_reader;

object_reader object_reader_begin(const heap_layout *heap);

/* Whether all that has been read was the objects' current copies. */
bool object_reader_is_sure(const object_reader *reader);

/* Both give an object's address, or 0 for null. `handle` is the address of an OopHandle. */
uintptr_t object_in_handle(object_reader *reader, uintptr_t handle);
uintptr_t object_in_field(object_reader *reader, uintptr_t field);

#endif
