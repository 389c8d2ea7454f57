# Mode full's file I/O.

load full

@test "POSIX calls and stdio are exact, under their fortified and 64-bit names too" {
    for program in files files-fortified; do
        profile "$FULL/$program" posix streams
        assert_file posix.dat '[2,3,8322,3,8322]'
        assert_file stream.txt '[1,4,1013,4,1013]'
        assert_report '.runs[0].file_io.total | [.ranks, .tiny_writes, .write_rate > 0]' '[1,2,true]'
    done
    assert_equal "$(stat --format=%a posix.dat)" "$(printf %o $((0640 & ~$(umask))))"
    assert_contains "$(siteprof report profile --files)" posix.dat
}

@test "libc's other names for opening, reading and writing are counted" {
    for program in files files-fortified; do
        profile "$FULL/$program" other_names old_names
        assert_file old.txt '[1,1,5,2,5]'
        assert_file names.txt '[2,5,10,4,12]'
        assert_file copy. '[1,0,0,1,2]'
    done
}

@test "I/O that passes the wrappers by is said to" {
    local pair
    for pair in raw:system_call asynchronous:asynchronous inlined:inlined wide:wide deep:library; do
        profile "$FULL/files" "${pair%:*}"
        assert_report .runs[0].file_io.bypassed_by "[\"${pair#*:}\"]"
    done
    assert_contains "$(siteprof report profile --files)" "figures leave out I/O"
    profile "$FULL/files" posix streams raw_pipe
    assert_report .runs[0].file_io.bypassed_by '[]'
}

@test "printf's arguments arrive whole, and nothing beyond them is read" {
    for program in files files-fortified; do
        "$FULL/$program" formats coroutine >plain.txt
        profile "$FULL/$program" formats coroutine >profiled.txt
        diff plain.txt profiled.txt
        assert_file profiled.txt "[0,0,0,6,$(wc --bytes <plain.txt)]"
    done
}

@test "a descriptor that is used again is not taken for its last file" {
    profile "$FULL/files" reuse
    assert_file first.dat '[1,0,0,1,10]'
    assert_file temporary. '[1,0,0,1,10]'
    assert_file second.dat '[1,0,0,1,10]'
    assert_file third.dat '[1,0,0,1,10]'
    assert_report '.runs[0].file_io.total | [.read_bytes, .written_bytes]' '[0,40]'
}

@test "standard input counts each byte once, and pipes not at all" {
    echo "1 2 3 4 5 6 7 a]%8 rest" >input.txt
    profile "$FULL/files" input pipes <input.txt
    assert_file input.txt '[0,14,24,0,0]'
    assert_report '.runs[0].file_io.total | [.read_bytes, .written_bytes]' '[24,0]'
}

@test "children, threads and signal handlers; errno and cancellation" {
    profile "$FULL/files" children threads manners
    assert_file parent.dat '[1,0,0,2,20]'
    assert_file child.dat '[]'
    assert_file threads.dat '[1,0,0,8000,8000]'
}

@test "a process that is killed loses no count" {
    run -137 siteprof run --profile=full -o profile -- "$FULL/files" posix killed
    read_report profile
    assert_file posix.dat '[2,3,8322,3,8322]'
}

@test "with more files than have room, the totals are exact and a heavy one is still named" {
    profile "$FULL/files" many
    assert_report '.runs[0].file_io | [.total.opens, .total.written_bytes, (.files | length)]' \
        "[3001,$((3000 + 2 * 1024 * 1024)),50]"
    assert_report '.runs[0].file_io | .other.written_bytes + ([.files[].written_bytes] | add)
        == .total.written_bytes' true
    assert_file result.dat "[1,0,0,256,$((2 * 1024 * 1024))]"
}

@test "a process whose file size limit leaves no room runs on, and shows no figure" {
    # shellcheck disable=SC2016
    profile bash -c 'ulimit -f 10000 && exec "$0" posix' "$FULL/files"
    assert_report '.runs[0] | [.file_io, .quality.samples > 0]' '[null,true]'
    assert_contains "$(siteprof report profile)" "File I/O could be counted in only 0 of 1 rank"
}

@test "tiny writes are a finding that names the file" {
    profile "$FULL/files" tiny
    assert_contains "$(ask '.runs[0].findings[] | select(.id == "tiny-writes").text')" \
        "most of all to log.txt (16 bytes a call)"
}
