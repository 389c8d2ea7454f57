// Spends 1.2 s of CPU time in a method and 0.4 s in a template's.
#include "tests/e2e/report/work.h"

namespace physics
{

struct Grid {
    NAMED void relax(double seconds);
};

void Grid::relax(double seconds)
{
    burn(seconds);
}

template <typename Real> struct Norm {
    NAMED static void measure(Real seconds)
    {
        burn(seconds);
    }
};

} // namespace physics

int main()
{
    physics::Grid().relax(1.2);
    physics::Norm<float>::measure(0.4F);
}
