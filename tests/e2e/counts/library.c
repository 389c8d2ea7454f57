/* A library that calls its own function directly, the first time from its constructor. */
int in_library(int value);
int library_loop(int times);

static volatile int sink;

__attribute__((noinline)) int in_library(int value)
{
    return sink += value;
}

int library_loop(int times)
{
    for (int i = 0; i < times; i++)
        in_library(i);
    return sink;
}

__attribute__((constructor)) static void start(void)
{
    library_loop(3);
}
