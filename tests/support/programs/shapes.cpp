// Works in C++ functions whose symbols need tidying.
#include <string>
#include <vector>

#include "tests/support/programs/spin.h"

namespace mesh
{

struct Grid {
    APART std::string refine(const std::vector<int> &, double seconds) const
    {
        spin(seconds);
        return "done";
    }
};

template <typename Value> APART Value smooth(Value seconds)
{
    spin(seconds);
    return seconds;
}

} // namespace mesh

int main()
{
    mesh::Grid().refine({}, 0.3);
    mesh::smooth(0.3);
}
