# Handlers, masks and waits.

load harmless

@test "a program resets every handler" {
    unchanged handlers reset
}

@test "a program resets every handler without libc" {
    unchanged handlers reset-raw
}

@test "a program that catches every signal gets none" {
    unchanged handlers catch
}

@test "a program handles, blocks and waits for SIGURG" {
    unchanged handlers urgent
}

@test "no SIGURG between threads is lost, and setuid still reaches them all" {
    unchanged_repeatedly handlers preempt
}

@test "a program has its own profiling timer" {
    unchanged handlers sigprof
}

@test "errno is left alone" {
    unchanged handlers errno
}

@test "a program blocks all, computes, and finds nothing pending" {
    unchanged masks block
}

@test "an event loop that blocks all between its waits is sampled" {
    unchanged masks event-loop
}

@test "a program blocks all without libc, and finds nothing pending" {
    unchanged masks raw
}

@test "handlers, siglongjmp and setcontext restore the mask" {
    unchanged masks restore
}

@test "threads and new programs inherit the mask" {
    unchanged masks inherit
}

@test "an ignored SIGURG stays ignored in a new program" {
    unchanged bash -c 'trap "" URG; processes work; env -i grep ^SigIgn /proc/self/status'
}

@test "no wait with a timeout returns early" {
    unchanged_repeatedly waiting all
}

@test "mpirun forwards no signal" {
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    unchanged mpirun.openmpi --oversubscribe -n 2 processes work
}
