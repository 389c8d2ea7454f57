# Programs that spend their time in libraries, for the tests of what that time is called.

NAMES_TESTS := $(BUILD)/tests/names
NAMES_FLAGS := -O2 -g -I. -D_GNU_SOURCE -Wall -Wextra
NAMES_CALLERS := $(addprefix $(NAMES_TESTS)/jumping.,plt got ibt)
NAMES_PROGRAMS := $(NAMES_CALLERS) $(addprefix $(NAMES_TESTS)/,libjumps.so numerics storing streams records \
	loading exporting-one.so exporting-two.so templates nested ticking preempted)
TEST_PRODUCTS += $(NAMES_PROGRAMS)

$(NAMES_PROGRAMS): tests/e2e/report/work.h | $(NAMES_TESTS)

$(NAMES_TESTS):
	mkdir -p $@

$(NAMES_TESTS)/libjumps.so: tests/e2e/names/jumps.c
	gcc $(NAMES_FLAGS) -shared -fPIC -s -o $@ $<

# The three ways in which a program calls a library.
jumping_plt :=
jumping_got := -fno-plt
jumping_ibt := -fcf-protection -Wl,-z,ibtplt -no-pie

$(NAMES_CALLERS): $(NAMES_TESTS)/jumping.%: tests/e2e/names/jumping.c $(NAMES_TESTS)/libjumps.so
	gcc $(NAMES_FLAGS) -fno-optimize-sibling-calls $(jumping_$*) -o $@ $< -L$(@D) -ljumps '-Wl,-rpath,$$ORIGIN'

$(NAMES_TESTS)/numerics: tests/e2e/names/numerics.c
	gcc $(NAMES_FLAGS) -fno-optimize-sibling-calls -o $@ $< -l:libopenblas.so.0 -l:libfftw3.so.3

$(NAMES_TESTS)/storing: tests/e2e/names/storing.c
	gcc $(NAMES_FLAGS) -fno-optimize-sibling-calls -o $@ $< -l:libnetcdf.so.19

$(NAMES_TESTS)/streams: tests/e2e/names/streams.cc
	g++ $(NAMES_FLAGS) -o $@ $<

$(NAMES_TESTS)/records: tests/e2e/names/records.f90
	gfortran -O2 -g -o $@ $<

$(NAMES_TESTS)/loading: tests/e2e/names/loading.c
	gcc $(NAMES_FLAGS) -o $@ $< -ldl

$(NAMES_TESTS)/exporting-%.so: tests/e2e/names/exporting.c
	gcc $(NAMES_FLAGS) -DWORK=work_of_$* -shared -fPIC -o $@ $<

$(NAMES_TESTS)/templates: tests/e2e/names/templates.cc
	g++ $(NAMES_FLAGS) -o $@ $<

$(NAMES_TESTS)/nested: tests/e2e/names/nested.f90
	gfortran -O0 -J$(@D) -o $@ $<

$(NAMES_TESTS)/ticking: tests/e2e/names/ticking.c
	gcc $(NAMES_FLAGS) -o $@ $< -lrt

$(NAMES_TESTS)/preempted: tests/e2e/names/preempted.go
	GOCACHE=$(abspath $(OBJ))/go go build -o $@ $<
