# On the booted machine: runs the cases in the order of their files, and leaves word if all pass.
# shellcheck shell=bash
set -euo pipefail

ip address add 127.0.0.2/8 dev lo # with 127.0.0.1 alone, Slurm resolves no name
bats --tap --timing --print-output-on-failure "$(dirname "$0")"/*.bats
touch /srv/passed
sync
