# Programs from conda-forge, which are installed once into a cache: `load ../../support/conda`.

# Not under HOME, because the users of a sandbox must reach it.
CONDA_CACHE=${SITEPROF_CONDA_CACHE:-/var/tmp/siteprof-conda-$EUID}

# require_conda NAME PACKAGE...   Provides $CONDA_CACHE/NAME, or skips the test.
require_conda() {
    local prefix=$CONDA_CACHE/$1
    mkdir -p "$CONDA_CACHE"
    [[ -O $CONDA_CACHE ]] || fail "$CONDA_CACHE is another user's; set SITEPROF_CONDA_CACHE" || return
    (
        flock 9
        [[ $(cat "$prefix.holds" 2>/dev/null) != "${*:2}" ]] || exit 0
        command -v micromamba >/dev/null || exit 1
        rm -rf "$prefix"
        micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "${@:2}" &&
            echo "${*:2}" >"$prefix.holds"
    ) 9>"$prefix.lock" >&2 || skip "needs micromamba, and conda-forge's ${*:2}"
}
