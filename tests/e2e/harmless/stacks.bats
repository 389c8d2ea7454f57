# Unusual stacks, and threads.

load harmless

@test "a thread has 1 KB of stack left" {
    unchanged stacks nearly-full
}

@test "a frame of 64 KB is walked" {
    unchanged stacks huge-frame
    assert_report '.runs[0].quality | .stacks_cut < .samples / 4'
}

@test "400 frames are walked" {
    unchanged stacks deep
    assert_report '.runs[0].quality | .stacks_cut < .samples / 4'
}

@test "20,000 frames are cut, and that is counted" {
    unchanged stacks bottomless
    assert_report '.runs[0].quality.stacks_cut > 0'
}

@test "code is generated and thrown away" {
    unchanged stacks generated
}

@test "the unwind data is wrong" {
    unchanged_repeatedly stacks wrong-data
}

@test "coroutines run on stacks of one page" {
    unchanged stacks coroutines
}

@test "a program has a small signal stack of its own" {
    unchanged stacks signal-stack
}

@test "20,000 threads come and go, and leave nothing behind" {
    unchanged threads churn
}

@test "300 threads run at once" {
    unchanged threads crowd
}

@test "threads are cancelled in mid-computation" {
    unchanged_repeatedly threads cancel
}

@test "the main thread leaves before a C11 thread ends" {
    unchanged threads main-leaves
}

@test "ending threads take no descriptor from the others" {
    unchanged_repeatedly threads descriptors
}
