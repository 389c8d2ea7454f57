/* A plug-in with thread-local data, which the loader allocates on first use. */
int plugin_work(void);
void plugin_spin(void);

static __thread volatile int counts[1024];

int plugin_work(void)
{
    for (int i = 0; i < 20000; i++)
        counts[i % 1024]++;
    return counts[0];
}

/* Needs nothing of its file but its own code. */
void plugin_spin(void)
{
    for (volatile int i = 0; i < 100000; i++)
        continue;
}
