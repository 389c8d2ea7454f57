# Inside that root: builds the packages, and the programs that jobs run.
# shellcheck shell=bash
set -euo pipefail

cd /srv/siteprof
make deb
make --silent build/demo/heat build/tests/programs/endings
