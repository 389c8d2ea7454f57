#!/usr/bin/env bats
# `siteprof rank-order` on real jobs of a 2 x 4 stencil, and on simulated ones.

load ../../support/sandbox
load ../../support/profile

# Ten steps, in both directions: 6 links of 4,000 bytes along the rows, and 4 of 1,000 across.
ALONG=$((10 * 2 * 6 * 4000))
ACROSS=$((10 * 2 * 4 * 1000))

setup_file() {
    sandbox_up
    export PATH=$BUILD/tests/rank_order:$PATH OMPI_MCA_mpi_yield_when_idle=1
    enter_work_dir
    run_job --profile=full --nodes=2 --ntasks=8 --wrap 'srun --mpi=pmix --distribution=cyclic halo'
    assert_equal "$JOB_STATE" COMPLETED
    export BADLY_PLACED=$JOB_ID
}
teardown_file() { sandbox_down; }
setup() { enter_work_dir; }

# plan ARGUMENT...   Makes the plan what `ask` and `assert_report` are about.
# shellcheck disable=SC2034
plan() {
    REPORT=$(siteprof rank-order "$@" --json)
}

# refused PART_OF_THE_REASON ARGUMENT...
refused() {
    run ! siteprof rank-order "${@:2}"
    assert_contains "$output" "$1"
    [[ ! -e rank-order ]] || fail "it wrote files"
}

@test "the order for a badly placed stencil, given to srun, lowers the measured bytes" {
    read_report "$BADLY_PLACED"
    assert_report '.runs[0].mpi_traffic.matrix.between_nodes_bytes' "$ALONG"
    plan "$BADLY_PLACED"
    assert_report '[.ranks, .nodes, .bytes, .grid.extents, .grid.periodic]' \
        "[8,2,$((ALONG + ACROSS)),[2,4],[null,false]]"
    assert_report '.orders | [.present, .cyclic, .block, .proposed | .between_nodes_bytes]' \
        "[$ALONG,$ALONG,$ACROSS,$ACROSS]"

    # The nodes are named the other way round, as those of a later allocation might be.
    run_job --profile=full --nodes=2 --ntasks=8 --wrap "
        siteprof rank-order $BADLY_PLACED --nodelist \"\$(scontrol show hostnames | tac)\"
        SLURM_HOSTFILE=rank-order/hostfile srun --mpi=pmix --ntasks=8 --distribution=arbitrary halo"
    assert_contains "$JOB_OUTPUT" "83.3% fewer bytes"
    read_report "$JOB_ID"
    assert_report '.runs[] | select(.program == "halo").mpi_traffic.matrix.between_nodes_bytes' \
        "$ACROSS"
    assert_report '.runs[] | select(.program == "halo").rank_rows[].node' "$(<rank-order/hostfile)"
    assert_equal "$(head -1 rank-order/hostfile)" n2

    run -0 siteprof rank-order "$JOB_ID"
    assert_contains "$output" "No order found sends fewer bytes"
}

# Open MPI under the file name of Cray's library stands in for that.
@test "a program with Cray's MPI is not told to use a distribution that its PMI may refuse" {
    run -0 siteprof rank-order "$BADLY_PLACED"
    assert_contains "$output" --distribution=arbitrary
    cp "$(ldd "$(command -v halo)" | awk '$1 ~ /^libmpi[.]/ { print $3 }')" libmpi_cray.so.12
    run_job --profile=full --nodes=2 --ntasks=8 \
        --wrap "srun --mpi=pmix sh -c 'LD_PRELOAD=\$LD_PRELOAD:$PWD/libmpi_cray.so.12 exec halo'"
    run -0 siteprof rank-order "$JOB_ID"
    assert_contains "$output" MPICH_RANK_REORDER_FILE
    refute_contains "$output" --distribution=arbitrary
}

@test "the two files and the JSON hold one placement, which neither block nor cyclic gives" {
    send_job 9001 grid 4 8 8 16
    plan 9001 -o "new folder/order"
    assert_report '[.method, .grid.extents, .grid.periodic]' '["tiles",[4,8,8],[true,true,true]]'
    assert_report '.orders | map_values(.between_nodes_bytes) | .proposed < ([.block, .cyclic] | min)' \
        true
    assert_report '[.placement[].ranks | length] | unique' '[16]'
    assert_report '.placement[].ranks | join(",")' "$(<"$(ask .mpich_rank_order)")"
    assert_report '[.placement[] | {node, rank: .ranks[]}] | sort_by(.rank)[].node' \
        "$(<"$(ask .hostfile)")"
    run -0 siteprof rank-order 9001 -o "it's"
    assert_contains "$output" "4 x 8 x 8, periodic; 100% of the bytes"
    assert_contains "$output" "SLURM_HOSTFILE='it'\\''s/hostfile'"
}

@test "another number of ranks on a node needs names for its host file" {
    plan "$BADLY_PLACED" --ranks-per-node 3 --nodelist a,b,c,spare
    assert_report '[.orders.present, (.placement | map([.node, (.ranks | length)]))]' \
        '[null,[["a",3],["b",3],["c",2]]]'
    plan "$BADLY_PLACED" --ranks-per-node 3
    assert_report '[.hostfile, .placement[0].node]' '[null,null]'
    assert_equal "$(ls rank-order)" MPICH_RANK_ORDER
}

@test "a folder is planned for with --ranks-per-node" {
    OMPI_MCA_rmaps_base_oversubscribe=1 siteprof run --profile=full -o profile -- \
        mpirun.openmpi -n 4 halo
    refused "all 4 ranks are on one node" profile
    plan profile --ranks-per-node 2
    assert_report '.placement | map(.ranks)' '[[0,1],[2,3]]'
}

@test "what cannot be planned for is refused with the reason" {
    refused "needs 2 nodes, and --nodelist names 1" "$BADLY_PLACED" --nodelist n1
    refused "names n1 twice" "$BADLY_PLACED" --nodelist n1,n1
    refused "scontrol show hostnames" "$BADLY_PLACED" --nodelist 'n[1-2]'
    refused "'n*2' cannot be a node's name" "$BADLY_PLACED" --nodelist 'n1 n*2'
    refused "takes a number from 1" "$BADLY_PLACED" --ranks-per-node 0
    refused "there is no run 99" "$BADLY_PLACED" --run 99
    touch file
    refused "cannot write to the folder file/order" "$BADLY_PLACED" -o file/order

    siteprof run -o lite -- mpirun.openmpi -n 1 "$PROGRAMS/ranks-openmpi"
    refused "profile it with --profile=full" lite

    # The last 4 of 64 ranks fill no node, and are never sent.
    send_job 9002 grid 4 4 4 20
    refused "needs all 64 ranks" 9002
}
