# Reads the TAP of `file`, which has failed. Of each failed test it prints the name, the place and
# the last lines, where an assertion gives its values, so that the end of a long log tells them all.

function end_test(    i) {
    for (i = count - 2; i <= count; i++) {
        if (i > 0)
            printf "    %.160s\n", said[i]
    }
    count = in_failure = 0
}

/^(not )?ok [0-9]+/ {
    end_test()
    in_failure = $1 == "not" && tolower($0) !~ /# skip/
    failed += in_failure
    if (in_failure)
        print file ": " $0
    next
}

in_failure && /^# +\(?in test file |^  (location|error):/ { printf "    %.160s\n", $0; next }
in_failure && /^# / { said[++count] = $0 }

END {
    end_test()
    if (!failed)
        print file ": did not end as it should"
}
