/* Lets a C or C++ program stop and start siteprof's sampling, and name regions of its run.
 *
 * There is nothing to link: the profiler is looked for at the first call, and without one the calls
 * do nothing. (Before glibc 2.34, dlsym needs -ldl.) Any thread may call them; a signal handler may
 * not. Define SITEPROF_DISABLE to compile them away. */
#ifndef SITEPROF_H
#define SITEPROF_H

#include <stddef.h>

/* The programs that are built with this file must work with every later release, so the entry's
 * name, its arguments and these numbers never change. */
#define SITEPROF_ACTION_STOP 1
#define SITEPROF_ACTION_START 2
#define SITEPROF_ACTION_BEGIN 3
#define SITEPROF_ACTION_END 4

#ifdef __GNUC__
#define SITEPROF_FUNCTION_ static __inline__
#else
#define SITEPROF_FUNCTION_ static inline
#endif

#if defined(__linux__) && defined(__GNUC__) && !defined(SITEPROF_DISABLE)

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

typedef void (*siteprof_entry_)(int action, const char *name, size_t length);

static __inline__ siteprof_entry_ siteprof_find_entry_(void)
{
    int saved_errno = errno;
    void *symbol = dlsym(NULL, "siteprof_annotate");
    siteprof_entry_ entry;

    /* The program's own next dlerror() must not tell of our search. */
    if (!symbol)
        dlerror();
    errno = saved_errno;
    memcpy(&entry, &symbol, sizeof entry);
    return entry;
}

static __inline__ void siteprof_call_(int action, const char *name)
{
    static siteprof_entry_ found;
    static int searched;
    siteprof_entry_ entry;

    if (!__atomic_load_n(&searched, __ATOMIC_ACQUIRE)) {
        __atomic_store_n(&found, siteprof_find_entry_(), __ATOMIC_RELAXED);
        __atomic_store_n(&searched, 1, __ATOMIC_RELEASE);
    }
    entry = __atomic_load_n(&found, __ATOMIC_RELAXED);
    if (entry)
        entry(action, name, name ? strlen(name) : 0);
}

#else

#define siteprof_call_(action, name) ((void)(name))

#endif

/* Leaves the whole process's time out of the report until siteprof_start(). They do not nest. */
SITEPROF_FUNCTION_ void siteprof_stop(void)
{
    siteprof_call_(SITEPROF_ACTION_STOP, "");
}

SITEPROF_FUNCTION_ void siteprof_start(void)
{
    siteprof_call_(SITEPROF_ACTION_START, "");
}

/* Regions belong to the calling thread, and may nest. The first 64 bytes of `name` are copied. */
SITEPROF_FUNCTION_ void siteprof_region_begin(const char *name)
{
    siteprof_call_(SITEPROF_ACTION_BEGIN, name);
}

/* Ends the innermost open region of that name, and any that are still open inside it. */
SITEPROF_FUNCTION_ void siteprof_region_end(const char *name)
{
    siteprof_call_(SITEPROF_ACTION_END, name);
}

#ifdef __cplusplus
/* A region that ends with its scope, also by an exception. `name` must last as long. */
class siteprof_region
{
  public:
    explicit siteprof_region(const char *name) : name_(name)
    {
        siteprof_region_begin(name_);
    }
    ~siteprof_region()
    {
        siteprof_region_end(name_);
    }

  private:
    siteprof_region(const siteprof_region &);
    siteprof_region &operator=(const siteprof_region &);
    const char *name_;
};
#endif

#endif
