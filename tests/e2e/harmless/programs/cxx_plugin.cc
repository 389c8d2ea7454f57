// C++ for a host written in C: both functions rely on the right unwinder being found.
#include <pthread.h>

#include <cstdio>
#include <stdexcept>

namespace
{
struct Witness {
    ~Witness()
    {
        std::puts("destructor ran");
    }
};
} // namespace

extern "C" void throw_and_catch()
{
    try {
        throw std::runtime_error("expected");
    } catch (const std::runtime_error &) {
    }
}

extern "C" void *leave_thread(void *)
{
    Witness witness;

    pthread_exit(nullptr);
}
