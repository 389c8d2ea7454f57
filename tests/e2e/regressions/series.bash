# For the tests of regressions, after a helper that has `sql`: `load series`.

all_is_examined() {
    prints 0 sql 'SELECT count(*) FROM (SELECT FROM store.series_due UNION ALL
                                        SELECT FROM store.jobs WHERE merged_changes < changes) AS due'
}
