# The dynamic loader, allocators and exceptions.

load harmless

@test "four threads loop on dl_iterate_phdr" {
    unchanged_repeatedly loader iterate
}

@test "plug-ins with thread-local data come and go while others allocate" {
    unchanged_repeatedly loader load "$PROGRAMS/plugin.so"
}

@test "fork during dl_iterate_phdr" {
    unchanged_repeatedly loader fork-iterate
}

@test "fork during dlopen and dlclose" {
    unchanged_repeatedly loader fork-load "$PROGRAMS/plugin.so"
}

@test "threads throw in a loop" {
    unchanged_repeatedly loader throw "$PROGRAMS/cxx_plugin.so"
}

@test "a C host loads C++ that calls pthread_exit" {
    unchanged loader thread-exit "$PROGRAMS/cxx_plugin.so"
    assert_contains "$(<profiled.out)" "destructor ran"
}

@test "a library's unwind data can no longer be paged in" {
    # shellcheck disable=SC2016
    unchanged sh -c 'cp "$0" lost.so && loader lose-data ./lost.so' "$PROGRAMS/plugin.so"
}

@test "the same holds without _dl_find_object" {
    use_old_sampler
    unchanged loader iterate
    unchanged_repeatedly loader load "$PROGRAMS/plugin.so"
    assert_report 'any(.runs[].functions[]; .name == "plugin_work")'
    unchanged loader fork-iterate
    unchanged loader fork-load "$PROGRAMS/plugin.so"
    unchanged loader throw "$PROGRAMS/cxx_plugin.so"
    unchanged loader thread-exit "$PROGRAMS/cxx_plugin.so"
}

@test "40 pthread keys, then short threads that allocate" {
    unchanged_repeatedly threads keys
}

@test "the user preloads jemalloc, with its background threads" {
    MALLOC_CONF=background_thread:true LD_PRELOAD=libjemalloc.so.2 unchanged threads keys
}

@test "a script preloads tcmalloc in place of what it inherited" {
    unchanged env LD_PRELOAD=libtcmalloc.so.4 loader load "$PROGRAMS/plugin.so"
}

@test "the user's preloaded library stays loaded" {
    LD_PRELOAD=$PROGRAMS/plugin.so unchanged sh -c 'processes work; grep -c plugin.so /proc/self/maps'
}

@test "ldd does not list the sampler" {
    unchanged sh -c 'processes work; ldd /bin/true | cut -d"(" -f1'
}
