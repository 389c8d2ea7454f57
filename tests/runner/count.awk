# Reads one test program's TAP and prints "PASSED FAILED SKIPPED". `status` is its exit status.

/^1\.\.[0-9]+/ { planned += substr($1, 4) }

# cmocka writes a skipped test as "not ok".
/^(not )?ok [0-9]+/ {
    if (tolower($0) ~ /# skip/)
        skipped++
    else if ($1 == "ok")
        passed++
    else
        failed++
}

# A program that crashed, leaked, stopped early or ran nothing has failed, whatever it printed.
END {
    ran = passed + failed + skipped
    if (!failed && (status != 0 || ran == 0 || ran != planned))
        failed = 1
    print passed + 0, failed + 0, skipped + 0
}
