# Programs with known times and known faults, for the tests of the report.

REPORT_TESTS := $(BUILD)/tests/report
REPORT_FLAGS := -O2 -g -I. -D_GNU_SOURCE -Wall -Wextra -fno-optimize-sibling-calls
REPORT_PROGRAMS := $(addprefix $(REPORT_TESTS)/,serial crashing blocking solver threaded.gcc threaded.clang \
	ranks.openmpi ranks.mpich hybrid.openmpi hybrid.mpich simulated_pmu.so libcudart.so.12)
TEST_PRODUCTS += $(REPORT_PROGRAMS)

$(REPORT_PROGRAMS): tests/e2e/report/work.h | $(REPORT_TESTS)

$(REPORT_TESTS):
	mkdir -p $@

$(addprefix $(REPORT_TESTS)/,serial crashing blocking): $(REPORT_TESTS)/%: tests/e2e/report/%.c
	gcc $(REPORT_FLAGS) -fno-ipa-icf -o $@ $<

$(REPORT_TESTS)/solver: tests/e2e/report/solver.cc
	g++ $(REPORT_FLAGS) -o $@ $<

$(REPORT_TESTS)/threaded.gcc $(REPORT_TESTS)/threaded.clang: $(REPORT_TESTS)/threaded.%: tests/e2e/report/threaded.c
	$* $(REPORT_FLAGS) -fopenmp -o $@ $<

$(REPORT_TESTS)/ranks.openmpi $(REPORT_TESTS)/ranks.mpich: $(REPORT_TESTS)/ranks.%: tests/e2e/report/ranks.c
	mpicc.$* $(REPORT_FLAGS) -o $@ $<

$(REPORT_TESTS)/hybrid.openmpi $(REPORT_TESTS)/hybrid.mpich: $(REPORT_TESTS)/hybrid.%: tests/e2e/report/hybrid.f90
	mkdir -p $@.modules
	mpif90.$* -O2 -g -fno-inline -fopenmp -J $@.modules -o $@ $<

$(REPORT_TESTS)/simulated_pmu.so: tests/e2e/report/simulated_pmu.c
	gcc $(REPORT_FLAGS) -shared -fPIC -o $@ $<

# An empty library that simulates a GPU runtime by its name.
$(REPORT_TESTS)/libcudart.so.12:
	gcc -shared -fPIC -o $@ -x c /dev/null

node_test_SOURCES := sampler/collector/probes/resources/node.c sampler/collector/core/procfs.c
timeline_test_SOURCES := $(filter-out %/main.c,$(COLLECTOR_SOURCES))
timeline_test_LIBS := $(COLLECTOR_LIBS)
memory_kill_test_SOURCES := $(timeline_test_SOURCES)
memory_kill_test_LIBS := $(COLLECTOR_LIBS)
