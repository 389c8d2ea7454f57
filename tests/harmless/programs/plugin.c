/* A plug-in with thread-local data, which the loader allocates on first use. */
int plugin_work(void);

static __thread volatile int counts[1024];

__attribute__((visibility("default"))) int plugin_work(void)
{
    for (int i = 0; i < 20000; i++)
        counts[i % 1024]++;
    return counts[0];
}
