/* model [FILE]...   Spends 0.1 s in `prepare`, then calls a library. If the first file, or with
 * none case.txt, holds a number, that is the time in `prepare`. A second file is written at the
 * end, differently each time.
 */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/support/programs/spin.h"

void transform(void);

static APART void prepare(double seconds)
{
    spin(seconds);
}

static double read_seconds(const char *path)
{
    FILE *input = fopen(path ? path : "case.txt", "r");
    char line[64] = "";

    if (input) {
        if (!fgets(line, sizeof line, input))
            line[0] = '\0';
        fclose(input);
    }
    return strtod(line, NULL) ?: 0.1;
}

int main(int argc, char **argv)
{
    FILE *output;

    prepare(read_seconds(argv[1]));
    transform();
    if (argc > 2 && (output = fopen(argv[2], "w"))) {
        fprintf(output, "%d\n", getpid());
        fclose(output);
    }
    return 0;
}
