# What the tests of both doctors share. Each test has a copy of the sandbox's config to spoil.

source "$(dirname "${BASH_SOURCE[0]}")/../../support/sandbox.bash"

copy_config() {
    enter_work_dir
    cp "$SANDBOX/siteprof.conf" .
    export SITEPROF_CONF=$PWD/siteprof.conf
}

# set_key SECTION KEY VALUE
set_key() {
    sed -i "/^$2 *=/d; /^\[$1\]/a $2 = $3" "$SITEPROF_CONF"
}

# assert_diagnosis VERDICT CHECK FOUND [CURE]   Runs that check of the doctor in $DOCTOR.
assert_diagnosis() {
    local status=0 expected=0 printed line cure
    [[ $1 != FAIL ]] || expected=1
    printed=$("${DOCTOR[@]}" "$2") || status=$?
    { read -r line && read -r cure; } < <(grep --after-context=1 "^$1  *$2 " <<<"$printed") || true
    [[ $line ]] || fail "no '$1 $2' in:" "$printed"
    assert_contains "$line" "$3"
    [[ ! ${4-} ]] || [[ $cure == Cure:*"$4"* ]] || fail "no cure with '$4' in:" "$printed"
    assert_equal "$status" "$expected"
}

# count_verdicts VERDICT TEXT
count_verdicts() {
    grep --count "^$1 " <<<"$2" || true
}
