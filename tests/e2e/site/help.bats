#!/usr/bin/env bats
# Help, man pages and completion, for every command that the programs list; and progress.

load ../../support/common

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    # shellcheck source=../../../packaging/manual/completion.bash
    source "$BUILD/share/bash-completion/completions/siteprof"
}

# Prints "PROGRAM COMMAND" for each.
list_commands() {
    local program
    for program in siteprof siteprofd; do
        "$program" --help | awk -v program="$program" '/^Examples:/ { exit } /^  [a-z]/ { print program, $1 }'
    done
}

# completions WORD...   The last word is the one being typed.
completions() {
    local COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMPREPLY=()
    _siteprof "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
    echo "${COMPREPLY[*]}"
}

render() {
    mandoc -T ascii "$1" | sed 's/.\x08//g'
}

# All that a text says, whatever its headings, spacing and quoting.
squeeze() {
    sed -E 's/^(Usage:|Examples:|SYNOPSIS|DESCRIPTION|EXAMPLES)//' | tr --delete ' `\n'
}

@test "every command has help with an example, and a version" {
    (($(list_commands | wc -l) >= 14))
    while read -r program command; do
        run -0 "$program" "$command" --help
        assert_contains "$output" "Usage: $program $command"
        assert_contains "${output#*$'\nExamples:\n'}" "$program $command"
        assert_contains "$output" $'\nExamples:\n'
        assert_equal "$("$program" "$command" --version)" "$("$program" --version)"
    done < <(list_commands)
}

@test "every command has a sound man page that says all that its help does" {
    mandoc -T lint -W warning "$BUILD"/share/man/man?/*
    while read -r program command; do
        assert_contains "$(render "$BUILD/share/man"/man?/"$program-$command".? | squeeze)" \
            "$("$program" "$command" --help | squeeze)"
    done < <(list_commands)
}

@test "siteprof.conf(5) has every key of the example" {
    page=$(render "$BUILD/share/man/man5/siteprof.conf.5")
    while read -r key; do
        assert_contains "$page" " $key"
    done < <(grep -oE '^#?[a-z_0-9]+ =' "$ROOT/packaging/siteprof.conf" | tr -d '#')
    assert_contains "$page" "The off switch."
}

@test "completion offers every command, and every option of its help's rows" {
    while read -r program command; do
        assert_contains " $(completions "$program" '') " " $command "
        missing=$("$program" "$command" --help | grep -oP '^ +(-\w, )?\K--[a-z-]+' | sort -u |
            comm -23 - <(completions "$program" "$command" -- | tr ' ' '\n'))
        assert_equal "$missing" ""
    done < <(list_commands)
}

@test "completion knows a command's own words and an option's values, and leaves the rest to files" {
    assert_equal "$(completions siteprof sandbox st)" "start stop"
    assert_equal "$(completions siteprof doctor sp)" spool
    assert_equal "$(completions siteprof export 7 --format '')" "chrome folded otf2 pprof tau"
    assert_equal "$(completions siteprof usage --by = '')" "job program user"
    assert_equal "$(completions siteprofd --config my.conf mi)" migrate
    assert_equal "$(completions siteprofd --config doctor mi)" migrate
    assert_equal "$(completions siteprof sandbox up '')" ""
    assert_equal "$(completions siteprof report '')" ""
    assert_equal "$(completions siteprof run -o prof -- ls --)" ""
}

@test "options may be abbreviated, and siteprofd's may stand before its command" {
    run -2 siteprof jobs --lim 0
    assert_contains "$output" "--limit takes a number"
    run -2 siteprof report --json -zq 1
    assert_contains "$output" "unknown option -z;"
    run -1 siteprofd --conf absent.conf migrate
    assert_contains "$output" absent.conf
    run -0 siteprofd --help delete-user
    assert_contains "$output" "Usage: siteprofd delete-user"
}

@test "siteprofd, flush and the sandbox refuse a wrong line with its cause and their help" {
    run -2 siteprofd migrate --config
    assert_contains "$output" $'--config needs a value\nUsage: siteprofd migrate'
    run -2 siteprofd mirgate
    assert_contains "$output" "unknown command 'mirgate'"
    run -2 siteprofd delete-user ada beta gamma
    assert_contains "$output" $'unexpected argument \'gamma\'\nUsage: siteprofd delete-user'
    run -2 siteprof flush --nod
    assert_contains "$output" $'--nod needs a value\nUsage: siteprof flush'
    run -2 siteprof sandbox upp
    assert_contains "$output" $'unknown command upp\nUsage: siteprof sandbox up'
}

# The work lasts until the test has seen the line: the profile is a pipe that nobody writes to.
@test "long work shows its progress at a terminal, and erases it" {
    mkdir prof
    mkfifo prof/profile.siteprof
    script --quiet --flush --command 'siteprof report prof' screen >/dev/null 3>&- &
    eventually 30 grep --quiet --no-messages 'siteprof: analysing prof ([0-9]* s)' screen
    echo nonsense >prof/profile.siteprof
    wait $! || true
    assert_contains "$(<screen)" $' s)\r\e[Ksiteprof: prof/profile.siteprof'
}
