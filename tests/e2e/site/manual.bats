#!/usr/bin/env bats
# The manual's links, and the commands of the user's guide. `make trial-packages` runs install.md's.

load ../../support/sandbox

teardown() {
    sandbox_down
}

# A heading's anchor, as GitHub makes it.
list_anchors() {
    sed -n 's/^#\+ //p' "$1" | tr '[:upper:] ' '[:lower:]-' | tr --complement --delete 'a-z0-9_\n-'
}

@test "every link in the manual leads to a file and a heading" {
    cd "$ROOT"
    while IFS=: read -r page link; do
        target=${page%/*}/${link%%#*}
        [[ $link != '#'* ]] || target=$page
        [[ -e $target ]] || fail "$page links to $link, which is no file"
        [[ $link != *'#'* ]] || list_anchors "$target" | grep --quiet --line-regexp -e "${link#*#}" ||
            fail "$page links to $link, which is no heading"
    done < <(grep --only-matching --perl-regexp '\]\(\K[^):]+(?=\))' ./README.md docs/*.md)
}

@test "the manual's index lists every page" {
    cd "$ROOT/docs"
    for page in *.*; do
        [[ $page == README.md ]] || assert_contains "$(<README.md)" "($page)"
    done
}

@test "the commands of the user's guide work as they stand" {
    sandbox_up
    enter_work_dir
    cp "$ROOT"/packaging/demo/{heat.c,job.sh} .
    # The same commands on less work.
    sed -i 's/STEPS = 500/STEPS = 200/' heat.c
    # A reader waits for each job, and may have another MPI as the default.
    # shellcheck disable=SC2016
    commands=$(sed -n '/^```sh$/,/^```$/ { s/^sbatch/run_job/; s/^mpicc/mpicc.openmpi/; /^```/!p }' \
        "$ROOT/docs/guide.md")
    eval "$commands" >printed
    assert_contains "$(<printed)" "siteprof: job 2"
    assert_contains "$(<printed)" "for (int x = 1;"
    grep --quiet 'MPI_Allreduce  *total_heat' printed
    assert_contains "$(siteprof report 2 --json)" "heat even"
}
