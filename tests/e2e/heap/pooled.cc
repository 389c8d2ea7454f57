// A plug-in with an operator new of its own, which a host in C must not take from it.
#include <cstdio>
#include <cstdlib>

static int calls;

void *operator new(std::size_t size)
{
    calls++;
    return std::malloc(size);
}

extern "C" void plug_in()
{
    char *volatile block = static_cast<char *>(operator new(10 << 20));

    std::printf("%d call, %s\n", calls, block ? "allocated" : "failed");
}
