# Inside a clean root: the README's two commands, and then an installation without its source.
# shellcheck shell=bash
set -euo pipefail
source "$(dirname "$0")/job.bash"

apt-get update -qq
apt-get install -qq -y make
cd /srv/siteprof
make demo
! command -v node || die "the build came with Node.js"
build/bin/siteprof sandbox down build/demo/sandbox
make test

make install
add_ada build/demo/heat
cd /
rm -rf /srv/siteprof
profile_heat_in_sandbox
