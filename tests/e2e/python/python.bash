# What the tests of Python share.

load ../report/report
load ../../support/conda

export HERE=$BATS_TEST_DIRNAME PYTHON=/usr/bin/python3 PYTHONUTF8=1

# use_python RELEASE   Of conda-forge's, such as 3.12, or 3.14t for a free-threaded one.
use_python() {
    if [[ $1 == *t ]]; then
        require_conda "python-$1" "python-freethreading=${1%t}"
    else
        require_conda "python-$1" "python=$1"
    fi
    PYTHON=$CONDA_CACHE/python-$1/bin/python3
}

use_scientific_python() {
    require_conda python-science python=3.12 pandas joblib distributed pytorch-cpu
    PYTHON=$CONDA_CACHE/python-science/bin/python3
}

report_in_one_line() {
    siteprof report profile "$@" | tr -s ' \n' ' '
}
