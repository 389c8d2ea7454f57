#!/usr/bin/env bats
# A function gets its own name or an offset, and never another's name.

load ../names/names

address_of() {
    printf '0x%x' "0x$(nm "$1" | awk -v name="$2" '$3 == name {print $1}')"
}

# profile_around_cue LINE CHANGE COMMAND...   Runs CHANGE once the command has printed LINE.
profile_around_cue() {
    local pid
    CUE=cue siteprof run -o profile -- "${@:3}" >out 3>&- &
    pid=$!
    eventually 30 has_line out "$1"
    eval "$2"
    touch cue
    wait "$pid"
    read_report profile
}

@test "C++ names lose their arguments and return types" {
    profile "$PROGRAMS/shapes"
    assert_equal "$(busy_functions)" '["mesh::Grid::refine in shapes","mesh::smooth<double> in shapes"]'
}

@test "Fortran names read as they were written" {
    OMP_NUM_THREADS=2 OMP_WAIT_POLICY=passive profile "$PROGRAMS/solver"
    assert_report '[.runs[0].functions[] | select(.library == "solver" and .self_s.mean > 0.02) |
        .name | split(" ")[0]] | unique' '["relax","solver::sweep"]'
}

@test "a function with no symbol is an offset, though its neighbour has one" {
    strip --strip-symbol=first_work --strip-debug -o endings "$PROGRAMS/endings"
    profile ./endings exit 0.3
    assert_equal "$(busy_functions)" "[\"endings+$(address_of "$PROGRAMS/endings" first_work) in endings\"]"
}

@test "a separate debug file is found by build id" {
    local id
    id=$(readelf -n "$PROGRAMS/endings" | awk '/Build ID/ {print $3}')
    mkdir -p "debug/.build-id/${id:0:2}"
    objcopy --only-keep-debug "$PROGRAMS/endings" "debug/.build-id/${id:0:2}/${id:2}.debug"
    strip -o endings "$PROGRAMS/endings"
    printf '[node]\ndebug_dirs = /nowhere:%s/debug\n' "$PWD" >siteprof.conf
    SITEPROF_CONF=$PWD/siteprof.conf profile ./endings exit 0.3
    assert_equal "$(busy_functions)" '["first_work in endings"]'
}

@test "or by its debug link" {
    mkdir .debug
    objcopy --only-keep-debug "$PROGRAMS/endings" .debug/endings.debug
    objcopy --strip-all --add-gnu-debuglink=.debug/endings.debug "$PROGRAMS/endings" endings
    profile ./endings exit 0.3
    assert_equal "$(busy_functions)" '["first_work in endings"]'
}

@test "libraries that take each other's place keep their own names" {
    cp "$PROGRAMS"/plugin-{one,two}.so .
    profile "$PROGRAMS/plugin_host" 0.2 ./plugin-{one,two,two,one,two}.so
    assert_equal "$(busy_functions)" '["work_of_one in plugin-one.so","work_of_two in plugin-two.so"]'
    assert_seconds '.runs[0] | fn("work_of_one").total_s.mean' 0.4
    assert_seconds '.runs[0] | fn("work_of_two").total_s.mean' 0.6
}

@test "a program that is rebuilt or deleted while it runs" {
    local change
    for change in 'rm endings' "rm endings; cp $PROGRAMS/family endings"; do
        rm -f cue out
        cp "$PROGRAMS/endings" .
        profile_around_cue worked "$change" ./endings on-cue 0.3
        assert_equal "$(busy_functions)" '["first_work in endings","second_work in endings"]'
    done
}

@test "a library that is rebuilt before its first sample" {
    cp "$PROGRAMS/plugin-one.so" plugin.so
    profile_around_cue loaded "rm plugin.so; cp $PROGRAMS/plugin-two.so plugin.so" \
        "$PROGRAMS/plugin_host" 0.3 ./plugin.so
    assert_equal "$(busy_functions)" '["work_of_one in plugin.so"]'
}

@test "with no build id, a rebuilt library keeps its own names" {
    objcopy --remove-section=.note.gnu.build-id "$PROGRAMS/plugin-one.so" plugin.so
    objcopy --remove-section=.note.gnu.build-id "$PROGRAMS/plugin-two.so" other.so
    profile "$PROGRAMS/plugin_host" 0.3 ./plugin.so
    assert_equal "$(busy_functions)" '["work_of_one in plugin.so"]'
    profile_around_cue loaded "mv other.so plugin.so" "$PROGRAMS/plugin_host" 0.3 ./plugin.so
    assert_equal "$(busy_functions)" '["work_of_one in plugin.so"]'
    assert_seconds '[.runs[0].functions[] | select(.library == "plugin.so") | .self_s.mean] | add' 0.3
}

@test "two builds under one name in one job stay apart" {
    profile sh -c "cp $PROGRAMS/endings a.out; ./a.out exit 0.4; rm a.out
        cp $PROGRAMS/shapes a.out; ./a.out"
    assert_equal "$(busy_functions)" \
        '["first_work in a.out","mesh::Grid::refine in a.out","mesh::smooth<double> in a.out"]'
}
