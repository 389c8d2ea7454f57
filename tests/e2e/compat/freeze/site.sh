# The site on which a release's data is made: its prefix, the programs and a sandbox, all in $SITE.
# shellcheck shell=bash

# Debugging information would put the folder in which the release was built into the profiles.
copy_prefix() {
    mkdir -p "$SITE/prefix"
    cp -r "$BUILD"/{bin,include,lib,libexec,share,demo} "$SITE/prefix"
    strip --strip-debug "$SITE"/prefix/lib/siteprof/lib*.so
}

build_programs() (
    local flags=(-O2 -g -I. -D_GNU_SOURCE -fno-optimize-sibling-calls -fno-ipa-icf -pthread)
    local report=tests/e2e/report transform=tests/e2e/regressions/transform.c
    mkdir -p "$SITE"/{bin,lib/fast,lib/slow,src/sampler}
    cp -r "$BUILD/include" "$SITE/src/sampler"
    tar -C "$ROOT" -c tests/e2e tests/support | tar -C "$SITE/src" -x
    cd "$SITE/src" || exit
    gcc "${flags[@]}" -o ../bin/serial $report/serial.c
    gcc "${flags[@]}" -o ../bin/serial-static -static $report/serial.c 2>/dev/null
    gcc "${flags[@]}" -o ../bin/threaded -fopenmp $report/threaded.c
    gcc "${flags[@]}" -o ../bin/annotated tests/e2e/regions/annotated.c
    gcc "${flags[@]}" -o ../bin/workers tests/e2e/compat/freeze/workers.c
    mpicc.mpich "${flags[@]}" -o ../bin/ranks $report/ranks.c
    mpicc.openmpi "${flags[@]}" -o ../bin/ocean tests/e2e/compat/freeze/ocean.c
    gcc "${flags[@]}" -o ../lib/simulated_pmu.so -shared -fPIC $report/simulated_pmu.c
    gcc "${flags[@]}" -o ../lib/libcudart.so.12 -shared -fPIC -x c /dev/null
    gcc "${flags[@]}" -o ../lib/fast/libtransform.so -shared -fPIC -DSECONDS=0.15 $transform
    gcc "${flags[@]}" -o ../lib/slow/libtransform.so -shared -fPIC -DSECONDS=0.5 $transform
    gcc "${flags[@]}" -o ../bin/model tests/e2e/regressions/model.c -L../lib/fast -ltransform
)

site_up() {
    export PATH=$SITE/prefix/bin:$SITE/bin:$PATH OMP_WAIT_POLICY=passive
    export SANDBOX=$SITE/sandbox
    siteprof sandbox up "$SANDBOX"
    eval "$(siteprof sandbox env "$SANDBOX")"
    set_key node report_wait_s 0
    install -d -m 1777 "$SITE/work"
    cd "$SITE/work" || return
}

# set_key SECTION KEY VALUE
set_key() {
    sed -i "/^$2 =/d; /^\[$1\]/a $2 = $3" "$SITEPROF_CONF"
}

# submit USER NAME SCRIPT [SBATCH_OPTION]...   Sets JOB.
submit() {
    JOB=$(setpriv --reuid="$1" --regid="$(id -g "$1")" --clear-groups env HOME="$PWD" USER="$1" \
        sbatch --parsable --profile=lite --job-name="$2" --wrap="$3" "${@:4}")
    echo "job $JOB is $2"
}

# await COMMAND...
await() {
    local deadline=$((SECONDS + 180))
    until "$@"; do
        ((SECONDS < deadline)) || die "still false after 3 minutes: $*"
        sleep 0.2
    done
}

has_ended() {
    [[ ! $(squeue --noheader --jobs="$1") ]]
}

# job USER NAME SCRIPT [SBATCH_OPTION]...   Submits it and waits.
job() {
    submit "$@"
    await has_ended "$JOB"
}

# with_simulated_pmu COMMAND...   Collectors that start meanwhile count nanoseconds as any event.
with_simulated_pmu() {
    local collector=$SITE/prefix/libexec/siteprof/siteprof-collector
    mv "$collector" "$collector.real"
    cat >"$collector" <<END
#!/bin/sh
export LIBPFM_FORCE_PMU=amd64_fam19h_zen3 LD_PRELOAD=$SITE/lib/simulated_pmu.so
exec $collector.real "\$@"
END
    chmod +x "$collector"
    "$@"
    mv "$collector.real" "$collector"
}
