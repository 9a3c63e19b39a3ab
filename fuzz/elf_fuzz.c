/* The agent's readers of ELF symbols and of .eh_frame, on a library of any bytes. */
#include "agent/native/elf_symbols.h"
#include "agent/unwind/eh_frame.h"
#include "fuzz/target.h"

static void require_within(elf_bytes part, elf_bytes file)
{
    REQUIRE(!part.data || (part.data >= file.data && part.size <= file.size &&
                           (size_t)(part.data - file.data) <= file.size - part.size));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    elf_bytes file = {data, size};
    require_within(elf_build_id(elf_section_named(file, ".note.gnu.build-id")), file);
    require_within(elf_section_named(file, ".gnu_debuglink"), file);

    elf_symbols table = {0};
    elf_symbols_add_file(&table, file);
    elf_symbols_sort(&table);
    /* In the seeds, as in most libraries, code lies at the same offset in the file as in memory. */
    elf_bytes header = elf_section_named(file, ".eh_frame_hdr");
    size_t header_offset = header.data ? (size_t)(header.data - data) : 0;
    for (uint64_t pc = size % 7; pc < size; pc += size / 256 + 1) {
        const char *name = elf_symbols_find(&table, pc);
        REQUIRE(!name || strlen(name) < table.names.size);
        eh_frame_find(data, size, header_offset, pc);
    }
    elf_symbols_free(&table);
    return 0;
}
