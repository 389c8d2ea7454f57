// Writes numbers as text and reads them back, for 1.1 s.
#include <ctime>
#include <fstream>

int main()
{
    while (std::clock() < 1.1 * CLOCKS_PER_SEC) {
        std::fstream file("values.txt", std::ios::in | std::ios::out | std::ios::trunc);
        double value = 0;

        for (int i = 0; i < 50000; i++)
            file << i / 7.0 << '\n';
        file.seekg(0);
        while (file >> value)
            continue;
    }
}
