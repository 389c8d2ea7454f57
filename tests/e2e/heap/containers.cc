// Allocates known amounts through each kind of operator new, and through the standard containers.
#include <cassert>
#include <map>
#include <new>
#include <vector>

constexpr std::size_t MIB = 1 << 20;

struct alignas(256) Wide {
    char bytes[4 * MIB];
};

struct Plain {
    char bytes[1 * MIB];
};

Plain *one_object()
{
    return new Plain;
}
char *an_array()
{
    return new char[2 * MIB];
}
char *without_throwing()
{
    return new (std::nothrow) char[3 * MIB];
}
Wide *over_aligned()
{
    return new Wide;
}

namespace mesh
{

void fill_vector(std::vector<char> &cells)
{
    cells.reserve(5 * MIB);
}

// A node takes 32 bytes beside its key and value.
void fill_map(std::map<long, Plain *> &index)
{
    for (long key = 0; key < long(6 * MIB / 48); key++)
        index.emplace_hint(index.end(), key, nullptr);
}

} // namespace mesh

int main(int argc, char **)
{
    std::vector<char> cells;
    std::map<long, Plain *> index;

    // mimalloc ends the program instead.
    if (argc > 1) {
        try {
            cells.reserve(std::size_t(1) << 60);
            assert(false);
        } catch (const std::bad_alloc &) {
        }
    }
    Plain *object = one_object();
    char *array = an_array();
    char *unthrown = without_throwing();
    Wide *wide = over_aligned();
    mesh::fill_vector(cells);
    mesh::fill_map(index);

    delete object;
    delete[] array;
    delete[] unthrown;
    delete wide;
}
