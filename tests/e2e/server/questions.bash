# What the tests of the questions share: `load questions`.

source "$(dirname "${BASH_SOURCE[0]}")/server.bash"

# shellcheck disable=SC2034
QUESTIONS=(overview programs hotspots libraries packages imbalance mpi vectors advice savings nodes scaling quality)

questions_up() {
    server_up "$@"
    sql "$(<"$ROOT/tests/bench/scale/recount.sql")"
}

# rows JQ_FILTER QUESTION [OPTION]...   Prints the filter's result for each row, as one list.
rows() {
    siteprof "${@:2}" --json | jq -c "[.rows[] | $1]"
}

# slurm_says CONDITION ACCOUNT PARTITION   Records it for those jobs, as the daemon would.
slurm_says() {
    sql "PREPARE answer AS $(<"$ROOT/sql/queries/slurm/record_slurm_answer.sql");
         SELECT format('EXECUTE answer (%s, %L, %L, %L, false, false)',
                       stored_id, '$2', '$3', 'COMPLETED')
         FROM jobs WHERE $1 \\gexec"
}

# assert_same_if_common QUERY   Items that thousands of owners have are read in other ways.
assert_same_if_common() {
    local answer
    answer=$(sql "$1")
    [[ $answer ]]
    assert_equal "$(sql "BEGIN;
        CREATE OR REPLACE FUNCTION store.are_common(r store.reach, its_items integer[])
        RETURNS boolean RETURN true;
        $1; ROLLBACK")" "$answer"
}

# assert_answers_equal_a_recount [ARGUMENTS_OF_A_SELECTION]
assert_answers_equal_a_recount() {
    eventually 60 all_is_rolled_up
    assert_equal "$(sql "SELECT ARRAY(SELECT recount.wrong_answers(selection(${1-})))")" '{}'
}
