// Every form of new and delete.
#include <cstdio>
#include <new>

static void *volatile kept;
static const std::align_val_t wide{64};

// Each size is one bit of the total.
extern "C" void leak_by_new()
{
    kept = operator new(1 << 8);
    kept = operator new[](1 << 9);
    kept = operator new(1 << 10, std::nothrow);
    kept = operator new[](1 << 11, std::nothrow);
    kept = operator new(1 << 12, wide);
    kept = operator new[](1 << 13, wide);
    kept = operator new(1 << 14, wide, std::nothrow);
    kept = operator new[](1 << 15, wide, std::nothrow);
}

// The sizes differ, so that no block is given the address of one whose free was missed.
extern "C" void new_and_delete()
{
    operator delete(kept = operator new(64));
    operator delete(kept = operator new(128), 128);
    operator delete(kept = operator new(192), std::nothrow);
    operator delete(kept = operator new(256, wide), wide);
    operator delete(kept = operator new(320, wide), 320, wide);
    operator delete(kept = operator new(384, wide), wide, std::nothrow);
    operator delete[](kept = operator new[](448));
    operator delete[](kept = operator new[](512), 512);
    operator delete[](kept = operator new[](640), std::nothrow);
    operator delete[](kept = operator new[](768, wide), wide);
    operator delete[](kept = operator new[](896, wide), 896, wide);
    operator delete[](kept = operator new[](1024, wide), wide, std::nothrow);
}

static void ask_too_much()
{
    try {
        kept = operator new (std::size_t{1} << 62);
    } catch (const std::bad_alloc &) {
        std::puts("bad_alloc");
    }
}

extern "C" void work()
{
    for (int round = 0; round < 2; round++) {
        leak_by_new();
        new_and_delete();
    }
    ask_too_much();
}
