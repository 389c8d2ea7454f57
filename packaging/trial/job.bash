# What both trials do inside their root: profile the demo's job, as an ordinary user.

die() {
    echo "trial: $1" >&2
    exit 1
}

as_ada() {
    runuser -u ada -- env -C /home/ada HOME=/home/ada "$@"
}

# add_ada HEAT
add_ada() {
    useradd --create-home ada
    install -o ada -m 755 "$1" /srv/trial/job.sh /home/ada
}

# profile_heat NODES
profile_heat() {
    local job
    job=$(as_ada sbatch --parsable --wait --profile=lite --nodes="$1" job.sh)
    cat "/home/ada/slurm-$job.out"
    grep -q ' conduct$' "/home/ada/slurm-$job.out" || die "the job's output lacks its report"
    [[ $(as_ada siteprof report "$job") == *"2 of 2 ranks"* ]] || die "the server lacks the job"
}

profile_heat_in_sandbox() (
    as_ada siteprof sandbox up /home/ada/sandbox
    eval "$(as_ada siteprof sandbox env /home/ada/sandbox)"
    profile_heat 2
    as_ada siteprof doctor --node n1
    as_ada siteprof sandbox down /home/ada/sandbox
)
