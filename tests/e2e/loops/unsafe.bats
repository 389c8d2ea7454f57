#!/usr/bin/env bats
# Loops that look independent and are not, and sources that `siteprof loops` must not compile.
# tests/run: computes, 10 s
# shellcheck disable=SC2016,SC2034

load loops

# Builds ./program, which calls work() of that file for a while.
build_program() {
    printf '%s\n' '#include <time.h>' 'void work_(void *a, int *n);' 'double a[99999];' \
        'int main(void) { while (clock() < 100000) work_(a, &(int){9999}); }' >main.c
    gfortran -O1 -g -o program main.c "$1"
}

# judge FILE   Takes the file's text as input, and leaves the answer in REPORT.
judge() {
    cat >"$1"
    build_program "$1"
    siteprof run --rate 1000 -o "$1.profile" -- ./program &>/dev/null
    REPORT=$(siteprof loops "$1.profile" --limit 1 --json)
}

# judge_c NAME LINE...   The lines are the function's body.
judge_c() {
    judge "$1.c" < <(printf '%s\n' '#include <'{math,stdlib,string}'.h>' \
        'void work_(double *restrict a, int *count) {' 'int n = *count, k = 1; double x = 0;' \
        "${@:2}" 'a[0] = x; }')
}

# judge_fortran NAME LINE...
judge_fortran() {
    judge "$1.f90" < <(printf '%s\n' 'subroutine work(a, n)' 'real(8) :: a(n)' "${@:2}" end)
}

# assert_unproved WORDS   They are in the reason.
assert_unproved() {
    assert_report '.runs[0].loops[0].openmp[0].proved' false
    assert_contains "$(ask '.runs[0].loops[0].openmp[0]')" "$1"
}

@test "C: what happens only to a NaN counts" {
    judge_c fill 'for (int i = 1; i < n; i++)' 'a[i] = isnan(a[i]) ? a[i - 1] : a[i] / 3;'
    assert_unproved "touch the same place"
    judge_c largest 'for (int i = 1; i < n; i++)' 'x = fmax(x, a[i]);'
    assert_contains "$(ask '.runs[0].loops[0].openmp[0] | select(.proved).directive')" "reduction(max:x)"
}

@test "C: an early end, a start that the loop assigns and stores that may meet are refused" {
    judge_c ending 'for (int i = 0; i < n; i++) {' 'if (a[i] < 0) exit(1);' 'x += a[i]; }'
    assert_unproved "may end it early"
    judge_c start 'for (int i = k; i < n; i++) {' 'k = i / 2;' 'a[i] = k; }'
    assert_unproved "whose bounds use it"
    judge_c stride 'k = n - 9999;' 'for (int i = 0; i < n; i++)' 'a[i * k] += i;'
    assert_unproved "touch the same place"
    judge_c inner_stride 'long m = n / 100, s = n - 9998;' 'for (long i = 0; i < m; i++)' \
        'for (long j = 0; j < 400; j++)' 'a[i + j * s] += 1;'
    assert_unproved "touch the same place"
    judge_c wide 'for (long i = 0; i < n; i++)' 'memcpy((char *)a + 4 * i, &i, 8);'
    assert_unproved "touch the same place"
}

@test "a sum in memory is seen beside a store that gcc splits in two" {
    judge_c global 'static double _Complex z[9999]; static double sum;' \
        'for (int i = 0; i < n; i++) {' 'z[i] = z[i] / 2 + a[i];' 'sum += a[i]; }' 'x = sum;'
    assert_unproved "touch the same place"
    judge_c macro 'static double _Complex z[9999]; static double sum[9];' \
        '#define STEP(j) z[i] = z[i] / 2 + a[i], sum[j - i] += a[i]' \
        'for (int i = 0; i < n; i++) {' 'int j = i + 1;' 'STEP(j); }' 'x = sum[1];'
    assert_unproved "touch the same place"
    judge_fortran saved 'complex(8), save :: z(9999) = 1' 'real(8), save :: s = 0' 'do i = 1, n' \
        'z(i) = z(i) * (0.6d0, 0.8d0)' 's = s + real(z(i))**2' 'end do' 'a(1) = s'
    assert_unproved "touch the same place"
}

@test "a subscript that moves with two indexes is refused for the outer loop" {
    judge_c lags 'static double h[9999];' 'n /= 40;' 'for (int i = 0; i < n; i++)' \
        'for (int j = 0; j < n; j++)' 'h[n + i - j] += a[i] * a[j];' 'x = h[n];'
    assert_unproved "touch the same place"
    judge_fortran triangle 'm = n / 40' 'do i = m, 1, -1' 'do j = i, m' 'a(j) = a(j) / 2 + i' 'end do' 'end do'
    assert_unproved "touch the same place"
}

@test "C: a call that gcc turns into stores is refused" {
    judge_c copied 'double t[2]; int size = sizeof t;' 'for (int i = 0; i < n; i++) {' \
        'memcpy(t, a + i, size);' 'x += t[0] * t[1]; }'
    assert_unproved "it calls memcpy"
    judge_c inlined 'double e = 0;' \
        'inline __attribute__((always_inline)) void add(double *to, double y) { *to += y * y; }' \
        'for (int i = 0; i < n; i++)' 'add(&e, a[i]);' 'x = e;'
    assert_unproved "it calls add"
}

@test "C: an index that wraps around is refused" {
    local head
    for head in 'size_t i = n - 1; i < (size_t)n; i--' 'unsigned i = n; i != -1u; i--' \
        'unsigned short i = n - 1; i < n; i -= 2'; do
        judge_c "wrap${#head}" "for ($head)" 'x += a[i];'
        assert_unproved "may wrap around"
    done
    judge_c down 'for (size_t i = n; i > 1; i -= 2)' 'x += a[i];'
    assert_report '.runs[0].loops[0].openmp[0].proved' true
}

@test "C: each thread must get the same bounds" {
    judge_c step 'for (int i = 0; i < n; i += k) {' 'k = 1 + i % 2;' 'x += a[i]; }'
    assert_unproved "whose bounds use it"
    judge_c macro '#define FIRST k' 'for (int i = FIRST; i < n; i++) {' 'k = i / 2;' 'a[i] = k; }'
    assert_unproved "whose bounds use it"
    judge_c counted 'for (int i = k++; i < n; i++)' 'x += a[i];'
    assert_unproved "each thread would repeat"
    judge_c drawn 'for (int i = rand() % 4; i < n; i++)' 'x += a[i];'
    assert_unproved "each thread would repeat"
    judge_c loaded 'for (int i = a[9]; i < n; i++)' 'a[i] = i / 9.0;'
    assert_unproved "memory that it may write"
    judge_c only_read 'for (int i = a[9]; i < n; i++)' 'x += a[i];'
    assert_report '.runs[0].loops[0].openmp[0].proved' true
}

@test "Fortran: so must they here" {
    judge_fortran drawn 'do i = 1, n - &' 'mod(irand(), 4)' 'a(i) = a(i) / 3' 'end do'
    assert_unproved "each thread would repeat"
    judge_fortran loaded 'do i = 1, n - int(a(9))' 'a(i) = i / 9d0' 'end do'
    assert_unproved "memory that it may write"
    judge_fortran apart 'integer, save :: last(2) = 9000' 'do i = 1, last(n / 9000)' 'a(i) = i / 9d0' 'end do'
    assert_report '.runs[0].loops[0].openmp[0].proved' true
}

@test "Fortran: an array that is read under another name is refused" {
    judge_fortran equivalent 'real(8), save :: x(10000), y(9999)' 'equivalence (x(2), y(1))' \
        'do i = 1, n' 'y(i) = x(i) / 3 + 1' 'end do' 'a(1) = y(n)'
    assert_unproved "its stores do not overlap"
    judge_fortran statement 'before(k) = a(k - 1)' 'do i = 2, n' 'a(i) = before(i) / 3 + 1' 'end do'
    assert_unproved "touch the same place"
}

@test "Fortran: a bound that the loop assigns, and a line that only OpenMP compiles, count" {
    judge_fortran bound 'm = n' 'do i = 1, m' 'm = i / 2' 'a(i) = m' 'end do'
    assert_unproved "whose bounds use it"
    judge_fortran inner 'k = n' 'do i = 1, k' 'do k = 1, 99' 'a(i) = a(i) / 3 + k' 'end do' 'end do'
    assert_unproved "whose bounds use it"
    judge_fortran sentinel 'do i = 2, n' 'a(i) = a(i) / 3' '!$ a(i) = a(i - 1)' 'end do'
    assert_unproved "touch the same place"
}

@test "of random nests, no loop is proved in which enumeration finds a dependence" {
    long_form
    local seed proved=0 proofs='[.runs[0].loops[].openmp[] | select(.proved).line] | unique'
    for seed in {1..40}; do
        echo "seed $seed"
        python3 "$BATS_TEST_DIRNAME/nests.py" "$seed"
        gcc -O1 -g -o nests nests.c
        siteprof run --rate 1000 -o "$seed" -- ./nests &>/dev/null
        REPORT=$(siteprof loops "$seed" --limit 24 --json)
        assert_report "$proofs | . - (. - $(<dependent.json))" '[]'
        proved=$((proved + $(ask "$proofs | length")))
    done
    echo "$proved proved"
    ((proved >= 100))
}

@test "of another user's profile, only what lies in the reader's folder is compiled" {
    require_root
    cd "$(make_shared_dir)"
    printf '%s\n' 'void work_(double *a) {' 'for (int i = 0; i < 9999; i++)' 'a[i] /= 3; }' >work.c
    chown nobody work.c
    build_program work.c
    as_user nobody siteprof run --rate 1000 -o profile -- ./program
    mkdir copies

    REPORT=$(siteprof loops profile --json)
    assert_unproved "only with --source"
    REPORT=$(siteprof loops profile --source copies --json)
    assert_unproved "cannot be read"
    cp work.c copies
    REPORT=$(siteprof loops profile --source copies --json)
    assert_report '.runs[0].loops[0].openmp[0].proved' true
}
