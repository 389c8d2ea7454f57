// Hot functions whose symbols take kilobytes, and differ only at their ends or in their middles.
#include <tuple>
#include <utility>

#include "tests/support/programs/spin.h"

namespace solver
{

template <int Number> struct FieldWithADescriptiveName {
};

template <int Odd, int... Numbers>
auto fields(std::integer_sequence<int, Numbers...>)
    -> std::tuple<FieldWithADescriptiveName<Numbers == 50 ? Odd : Numbers>...>;

template <int Odd> using Fields = decltype(fields<Odd>(std::make_integer_sequence<int, 200>()));

template <class Tuple> struct Kernel {
    APART static void assemble()
    {
        spin(0.15);
    }
    APART static void factorize()
    {
        spin(0.15);
    }
};

} // namespace solver

int main()
{
    solver::Kernel<solver::Fields<1000>>::assemble();
    solver::Kernel<solver::Fields<1000>>::factorize();
    solver::Kernel<solver::Fields<1001>>::factorize();
}
