// Kernels of known times, by the GPU's own clock. It prints its elapsed seconds.
//
//     known busy|starved|launches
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

__device__ static void spin(unsigned long long ns)
{
    unsigned long long start, now;

    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
    do
        asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    while (now - start < ns);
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
    else
        launch_often();
    check(cudaDeviceSynchronize());
    printf("%.6f\n", now_s() - start_s);
}
