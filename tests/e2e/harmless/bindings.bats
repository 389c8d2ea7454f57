# An interposed call reaches the function that the loader would have bound.

load harmless

# Prints NAME@VERSION for the functions of which a library has several that differ.
differing_versions() {
    nm --dynamic --defined-only "$1" | awk '
        { split($3, part, "@"); name[$3] = part[1] }
        part[1] in address && address[part[1]] != $1 { differs[part[1]] }
        { address[part[1]] = $1 }
        END { for (symbol in name) if (name[symbol] in differs) print symbol }' | sort
}

@test "each interposed function has all the versions that differ in libc" {
    local libc library
    libc=$(ldd "$PROGRAMS/bindings" | awk '$1 == "libc.so.6" {print $3}')
    for library in "$BUILD"/lib/siteprof/libsiteprof{,-full}.so; do
        nm --dynamic --defined-only "$library" | awk '{sub(/@.*/, "", $3); print "^" $3 "@"}' >interposed
        differing_versions "$libc" | grep --file interposed >expected
        differing_versions "$library" | diff expected -
    done
}

@test "the posix_spawn of before glibc 2.15 runs a script with no interpreter" {
    echo "exit 3" >script
    chmod +x script
    in_both_modes unchanged bindings versions ./script
    assert_equal "$(uniq -c plain.out | xargs)" "2 Success, 3 2 Exec format error, 0 1 done"
}

@test "a library has its own functions under libc's names" {
    in_both_modes unchanged bindings namesakes
    assert_contains "$(<plain.out)" "2.5 127 100"
}
