# Programs to profile. They are built as users build theirs: optimised, with no frame pointer.

PROGRAMS := $(BUILD)/tests/programs
PROGRAM_FLAGS = -O2 -g -I. -D_GNU_SOURCE $(WARNINGS)
PROGRAM_HEADERS := tests/support/programs/spin.h

TEST_PRODUCTS += $(addprefix $(PROGRAMS)/,family endings tasks waits waits-unoptimised waits-static \
	ranks-openmpi ranks-mpich plugin_host plugin-one.so plugin-two.so shapes solver without_perf)

$(PROGRAMS)/%: tests/support/programs/%.c $(PROGRAM_HEADERS)
	@mkdir -p $(@D)
	$(CC) $(PROGRAM_FLAGS) -o $@ $< -pthread -ldl

$(PROGRAMS)/waits-unoptimised: tests/support/programs/waits.c $(PROGRAM_HEADERS)
	@mkdir -p $(@D)
	$(CC) $(PROGRAM_FLAGS) -O0 -o $@ $< -pthread

$(PROGRAMS)/waits-static: tests/support/programs/waits.c $(PROGRAM_HEADERS)
	@mkdir -p $(@D)
	$(CC) $(PROGRAM_FLAGS) -static -o $@ $< -pthread

$(PROGRAMS)/ranks-%: tests/support/programs/ranks.c $(PROGRAM_HEADERS)
	@mkdir -p $(@D)
	mpicc.$* $(PROGRAM_FLAGS) -o $@ $<

$(PROGRAMS)/plugin-%.so: tests/support/programs/plugin.c $(PROGRAM_HEADERS)
	@mkdir -p $(@D)
	$(CC) $(PROGRAM_FLAGS) -DWORK=work_of_$* -shared -fPIC -o $@ $<

$(PROGRAMS)/shapes: tests/support/programs/shapes.cpp $(PROGRAM_HEADERS)
	@mkdir -p $(@D)
	$(CXX) -O2 -g -I. -Wall -Wextra -o $@ $<

$(PROGRAMS)/solver: tests/support/programs/solver.f90
	@mkdir -p $(@D)
	gfortran -O2 -g -fopenmp -fno-inline -Wall -Wextra -J $(@D) -o $@ $<
