// Kernels of known times, by the GPU's own clock. It prints its elapsed seconds.
//
//     known busy|starved|wide|tensor|launches
#include <mma.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>

constexpr size_t COPIED_BYTES = 64 << 20;

static void check(cudaError_t result)
{
    if (result != cudaSuccess) {
        fprintf(stderr, "%s\n", cudaGetErrorString(result));
        exit(1);
    }
}

static double now_s()
{
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

__device__ static unsigned long long device_ns()
{
    unsigned long long now;

    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

__device__ static void spin(unsigned long long ns)
{
    for (unsigned long long end = device_ns() + ns; device_ns() < end;) {
    }
}

__global__ void long_kernel()
{
    spin(30'000'000);
}

__global__ void short_kernel()
{
    spin(10'000'000);
}

__global__ void tiny_kernel()
{
    spin(20'000);
}

__global__ void tensor_kernel(float *product)
{
#if __CUDA_ARCH__ >= 700
    using namespace nvcuda::wmma;
    fragment<matrix_a, 16, 16, 16, half, row_major> left;
    fragment<matrix_b, 16, 16, 16, half, col_major> right;
    fragment<accumulator, 16, 16, 16, float> sum;

    fill_fragment(left, __float2half(1));
    fill_fragment(right, __float2half(1));
    fill_fragment(sum, 0);
    for (unsigned long long end = device_ns() + 30'000'000; __any_sync(~0U, device_ns() < end);) {
        for (int i = 0; i < 1000; i++)
            mma_sync(sum, left, right, sum);
    }
    store_matrix_sync(product, sum, 16, mem_row_major);
#endif
}

__attribute__((noipa)) void predict()
{
    long_kernel<<<1, 1>>>();
    check(cudaGetLastError());
}

__attribute__((noipa)) void correct()
{
    short_kernel<<<1, 1>>>();
    check(cudaGetLastError());
}

__attribute__((noipa)) void prepare_input(double seconds)
{
    for (double end_s = now_s() + seconds; now_s() < end_s;) {
        for (volatile int i = 0; i < 100000; i = i + 1) {
        }
    }
}

// 6 s in long_kernel, 2 s in short_kernel, and 256 MiB to the device.
static void stay_busy()
{
    void *host = calloc(1, COPIED_BYTES);
    void *device;

    check(cudaMalloc(&device, COPIED_BYTES));
    for (int i = 0; i < 4; i++)
        check(cudaMemcpy(device, host, COPIED_BYTES, cudaMemcpyHostToDevice));
    for (int i = 0; i < 200; i++) {
        predict();
        correct();
    }
}

// The GPU works for a fifth of the time.
static void starve()
{
    for (int i = 0; i < 200; i++) {
        prepare_input(0.04);
        correct();
        check(cudaDeviceSynchronize());
    }
}

// 6 s on every multiprocessor. Two blocks fit on each, so all of them run at once.
static void fill_device(bool with_tensors)
{
    float *product;
    int processors;

    check(cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0));
    check(cudaMalloc(&product, 16 * 16 * sizeof *product));
    for (int i = 0; i < 200; i++) {
        if (with_tensors)
            tensor_kernel<<<2 * processors, 256>>>(product);
        else
            long_kernel<<<2 * processors, 256>>>();
        check(cudaGetLastError());
    }
}

static void launch_often()
{
    for (int i = 0; i < 100000; i++)
        tiny_kernel<<<1, 1>>>();
}

int main(int argc, char **argv)
{
    const char *work = argc > 1 ? argv[1] : "";
    double start_s;

    check(cudaFree(nullptr));
    start_s = now_s();
    if (strcmp(work, "busy") == 0)
        stay_busy();
    else if (strcmp(work, "starved") == 0)
        starve();
    else if (strcmp(work, "wide") == 0 || strcmp(work, "tensor") == 0)
        fill_device(strcmp(work, "tensor") == 0);
    else
        launch_often();
    check(cudaDeviceSynchronize());
    printf("%.6f\n", now_s() - start_s);
}
