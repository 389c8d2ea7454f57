#!/usr/bin/env bats
# Compression and formatted I/O, each beside a twin that stores the same numbers as they are.
# tests/run: computes, 9 s

load ../report/report

PATH=$BUILD/tests/names:$PATH

@test "zlib under NetCDF is compression, not I/O" {
    profile storing deflated 1.1
    assert_report '.runs[0] | [.groups[0].name, .functions[0].name]' '["COMPRESS","compress2"]'
    assert_report '.runs[0].verdict' compute
    assert_finding compression "deflate level" nc_def_var_deflate
    refute_finding io-bound

    profile storing plain 1.1
    refute_finding compression
    refute_finding formatted-io
    assert_report '.runs[0].verdict' io
}

@test "a formatted WRITE is named, and no faster disk is advised for it" {
    profile records formatted
    assert_report '.runs[0].functions[0] | [.name, .group]' '["formatted WRITE","IO"]'
    assert_finding formatted-io "formatted WRITE (from MAIN__)" "form='unformatted'"
    refute_finding io-bound

    profile records unformatted
    assert_report '.runs[0] | fn("formatted WRITE")' null
    refute_finding formatted-io

    profile records itemwise
    assert_report '.runs[0].functions[0].name' "Fortran WRITE"
    refute_finding formatted-io
}

@test "so are fprintf and C++ streams" {
    profile storing print 1.1
    assert_finding formatted-io "fprintf (from print)" fwrite
    refute_finding io-bound

    profile streams
    assert_finding formatted-io "std::" "(from main)"
    refute_finding io-bound
}
