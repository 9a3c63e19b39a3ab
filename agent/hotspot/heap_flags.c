#include "agent/hotspot/heap_flags.h"

#include "agent/hotspot/vm_structs.h"
#include "base/macros.h"

static bool is_on(vm_structs *tables, const char *name)
{
    vm_flag flag = vm_find_flag(tables, name);
    return flag.value && peek8(flag.value);
}

hotspot_heap_flags hotspot_read_heap_flags(const agent_jvm *jvm)
{
    static const struct {
        const char *flag, *name;
        unsigned pauses_per_cycle;
    } collectors[] = {
        {"UseG1GC", "G1", 3}, {"UseParallelGC", "Parallel", 1},     {"UseSerialGC", "Serial", 1},
        {"UseZGC", "ZGC", 4}, {"UseShenandoahGC", "Shenandoah", 4}, {"UseEpsilonGC", "Epsilon", 1},
    };
    hotspot_heap_flags flags = {"unknown", "throw", 3};
    vm_structs tables;
    if (!jvm || vm_structs_open(&tables, jvm->library, NULL) != JFR_OK)
        return flags;
    for (size_t at = 0; at < JFR_COUNT_OF(collectors); at++) {
        if (is_on(&tables, collectors[at].flag)) {
            flags.collector = collectors[at].name;
            flags.pauses_per_cycle = collectors[at].pauses_per_cycle;
        }
    }
    if (is_on(&tables, "CrashOnOutOfMemoryError"))
        flags.on_out_of_memory = "crash";
    else if (is_on(&tables, "ExitOnOutOfMemoryError"))
        flags.on_out_of_memory = "exit";
    return flags;
}
