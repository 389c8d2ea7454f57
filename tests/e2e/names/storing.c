/* Writes the same numbers in one of several forms, for so many seconds. NetCDF is declared here,
 * which spares its headers' packages. */
#include "tests/e2e/report/work.h"

#define COUNT 65536
#define NC_NETCDF4 0x1000
#define NC_FLOAT 5

int nc_create(const char *path, int mode, int *file);
int nc_def_dim(int file, const char *name, size_t length, int *dimension);
int nc_def_var(int file, const char *name, int type, int rank, const int *dimensions, int *id);
int nc_def_var_deflate(int file, int id, int shuffle, int deflate, int level);
int nc_put_var_float(int file, int id, const float *values);
int nc_close(int file);

static float values[COUNT];

static NAMED void write_netcdf(double seconds, int level)
{
    int file;
    int dimension;
    int id;

    for (double until = cpu_seconds() + seconds; cpu_seconds() < until;) {
        if (nc_create("values.nc", NC_NETCDF4, &file) || nc_def_dim(file, "x", COUNT, &dimension)
            || nc_def_var(file, "T", NC_FLOAT, 1, &dimension, &id)
            || nc_def_var_deflate(file, id, 0, level > 0, level)
            || nc_put_var_float(file, id, values) || nc_close(file))
            exit(EXIT_FAILURE);
    }
}

static void deflated(double seconds)
{
    write_netcdf(seconds, 9);
}

static void plain(double seconds)
{
    write_netcdf(seconds, 0);
}

static NAMED void print(double seconds)
{
    FILE *file = fopen("values.txt", "w");

    if (!file)
        exit(EXIT_FAILURE);
    for (double until = cpu_seconds() + seconds; cpu_seconds() < until;) {
        rewind(file);
        for (int i = 0; i < COUNT; i++)
            fprintf(file, "%.9g\n", values[i]);
    }
    fclose(file);
}

int main(int argc, char **argv)
{
    static const struct behaviour behaviours[] = {
        {"deflated", deflated}, {"plain", plain}, {"print", print}, {0}};

    for (int i = 0; i < COUNT; i++)
        values[i] = (float)(lrand48() % 1000) / 7;
    return behave(behaviours, argc, argv);
}
