/* Calls OpenBLAS and FFTW for so many seconds. They are declared here, which spares their headers'
 * packages. */
#include "tests/e2e/report/work.h"

#define ORDER 300
#define POINTS 65536
#define FFTW_FORWARD (-1)
#define FFTW_ESTIMATE 64U

void dgemm_(const char *transpose_a, const char *transpose_b, const int *m, const int *n,
            const int *k, const double *alpha, const double *a, const int *lda, const double *b,
            const int *ldb, const double *beta, double *c, const int *ldc);
void dgemv_(const char *transpose, const int *m, const int *n, const double *alpha, const double *a,
            const int *lda, const double *x, const int *incx, const double *beta, double *y,
            const int *incy);
void dsyev_(const char *job, const char *half, const int *n, double *a, const int *lda, double *w,
            double *work, const int *lwork, int *info);
void *fftw_plan_dft_1d(int n, double *in, double *out, int sign, unsigned flags);
void fftw_execute(void *plan);

static const int order = ORDER;
static const int stride = 1;
static const double one = 1;
static double a[ORDER * ORDER];
static double b[ORDER * ORDER];

static NAMED void by_matrix(void)
{
    dgemm_("N", "N", &order, &order, &order, &one, a, &order, a, &order, &one, b, &order);
}

static NAMED void by_vector(void)
{
    for (int i = 0; i < 200; i++)
        dgemv_("N", &order, &order, &one, a, &order, a, &stride, &one, b, &stride);
}

/* Each leaves return addresses on the stack that would be wrong for the other. */
static NAMED void multiply(double seconds)
{
    for (double until = cpu_seconds() + seconds; cpu_seconds() < until;) {
        by_matrix();
        by_vector();
    }
}

static NAMED void diagonalise(double seconds)
{
    const int room = ORDER * ORDER;
    double values[ORDER];
    int info;

    for (double until = cpu_seconds() + seconds; cpu_seconds() < until;) {
        for (int i = 0; i < room; i++)
            a[i] = drand48();
        dsyev_("V", "L", &order, a, &order, values, b, &room, &info);
    }
}

static NAMED void transform(double seconds)
{
    static double points[2 * POINTS];
    void *plan = fftw_plan_dft_1d(POINTS, points, points, FFTW_FORWARD, FFTW_ESTIMATE);

    for (double until = cpu_seconds() + seconds; cpu_seconds() < until;)
        fftw_execute(plan);
}

int main(int argc, char **argv)
{
    static const struct behaviour behaviours[] = {
        {"multiply", multiply}, {"diagonalise", diagonalise}, {"transform", transform}, {0}};

    return behave(behaviours, argc, argv);
}
