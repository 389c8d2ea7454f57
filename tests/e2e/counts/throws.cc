// Throws through counted functions of C++'s kinds, and prints how many it caught.
#include <cstdio>
#include <map>
#include <stdexcept>
#include <string>

#include "tests/support/programs/spin.h"

#define OWN_FUNCTION __attribute__((noinline))

static volatile int sink;

namespace physics
{

template <typename Table> struct Grid {
    OWN_FUNCTION Grid()
    {
        sink = 1;
    }
    OWN_FUNCTION void relax(int step) const
    {
        if (step % 2)
            throw std::runtime_error("odd");
        sink = step;
    }
    OWN_FUNCTION int operator()(int cell) const
    {
        return sink + cell;
    }
};

OWN_FUNCTION void push(int step);
OWN_FUNCTION void push(double step);

void push(int step)
{
    Grid<std::map<int, std::string>> grid;

    grid.relax(step);
    sink = grid(step);
}

void push(double step)
{
    sink = static_cast<int>(step);
}

} // namespace physics

int main()
{
    int caught = 0;

    spin(0.06);
    for (int step = 0; step < 100; step++) {
        try {
            physics::push(step + 0.5);
            physics::push(step);
        } catch (const std::runtime_error &) {
            caught++;
        }
    }
    std::printf("%d\n", caught);
}
