# Programs with known traffic, for mode full. Their NAME-MPI is built with Open MPI or MPICH.

FULL := $(BUILD)/tests/full
FULL_FLAGS = -O2 -g -I. -D_GNU_SOURCE -Wall -Wextra -Wno-stringop-overflow $(if $(CI)$(WERROR),-Werror)
FULL_FOR_EACH_MPI := ring ring_cxx ring_mpif ring_mpi ring_f08 ring_plugin calls parallel
FULL_PRODUCTS := $(foreach mpi,openmpi mpich,$(FULL_FOR_EACH_MPI:%=$(FULL)/%-$(mpi))) \
	$(addprefix $(FULL)/,files files-fortified host stranger libmpi_strange.so other_wrapper.so \
	scopes serial.so bundle.so)
TEST_PRODUCTS += $(FULL_PRODUCTS)

$(FULL)/ring-%: tests/e2e/full/ring.c
	@mkdir -p $(@D)
	mpicc.$* $(FULL_FLAGS) -o $@ $<

$(FULL)/ring_cxx-%: tests/e2e/full/ring.c
	@mkdir -p $(@D)
	mpicxx.$* -O2 -o $@ -x c++ $<

$(FULL)/ring_plugin-%: tests/e2e/full/ring.c
	@mkdir -p $(@D)
	mpicc.$* $(FULL_FLAGS) -DWIDE -fPIC -shared -o $@ $<

$(FULL)/ring_mpif-%: tests/e2e/full/ring.F90
	@mkdir -p $(@D)
	mpif90.$* -O2 -w -fallow-argument-mismatch -DBINDING=77 -o $@ $<

$(FULL)/ring_mpi-%: tests/e2e/full/ring.F90
	@mkdir -p $(@D)
	mpif90.$* -O2 -w -fallow-argument-mismatch -DBINDING=90 -o $@ $<

$(FULL)/ring_f08-%: tests/e2e/full/ring.F90
	@mkdir -p $(@D)
	mpif90.$* -O2 -DBINDING=2008 -o $@ $<

$(FULL)/calls-%: tests/e2e/full/calls.c tests/support/programs/spin.h
	@mkdir -p $(@D)
	mpicc.$* $(FULL_FLAGS) -o $@ $< -pthread

$(FULL)/parallel-%: tests/e2e/full/parallel.c tests/support/programs/spin.h
	@mkdir -p $(@D)
	mpicc.$* $(FULL_FLAGS) -fPIC -shared -o $@ $<

# serial.so names its stubs. libunderlinked.so does not, and finds them through bundle.so.
FULL_LINKED = $(CC) $(FULL_FLAGS) -fPIC -shared -o $@ -L$(FULL) -Wl,-rpath,'$$ORIGIN',--no-as-needed

$(FULL)/serial.so: tests/e2e/full/serial.c $(FULL)/libstubs.so
	$(FULL_LINKED) -Wl,-z,relro $< -lstubs

$(FULL)/bundle.so: $(FULL)/libunderlinked.so $(FULL)/libstubs.so
	$(FULL_LINKED) -lunderlinked -lstubs

$(FULL)/files $(FULL)/host $(FULL)/scopes: $(FULL)/%: tests/e2e/full/%.c tests/support/programs/spin.h
	@mkdir -p $(@D)
	$(CC) $(FULL_FLAGS) -U_FORTIFY_SOURCE -fno-builtin -o $@ $< -pthread -ldl -lrt

$(FULL)/files-fortified: tests/e2e/full/files.c tests/support/programs/spin.h
	@mkdir -p $(@D)
	$(CC) $(FULL_FLAGS) -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2 -D_FILE_OFFSET_BITS=64 -Wno-unused-result \
		-o $@ $< -pthread -ldl -lrt

$(FULL)/libmpi_strange.so: tests/e2e/full/strange_mpi.c
$(FULL)/other_wrapper.so: tests/e2e/full/other_wrapper.c
$(FULL)/libstubs.so: tests/e2e/full/stubs.c
$(FULL)/libunderlinked.so: tests/e2e/full/serial.c
$(addprefix $(FULL)/,libmpi_strange.so other_wrapper.so libstubs.so libunderlinked.so):
	@mkdir -p $(@D)
	$(CC) $(FULL_FLAGS) -U_FORTIFY_SOURCE -fPIC -shared -o $@ $< -ldl

$(FULL)/stranger: tests/e2e/full/stranger.c tests/support/programs/spin.h $(FULL)/libmpi_strange.so
	$(CC) $(FULL_FLAGS) -o $@ $< -L$(FULL) -lmpi_strange -Wl,-rpath,'$$ORIGIN'

.PHONY: full-programs test-full
full-programs: $(FULL_PRODUCTS)

# Every harmlessness test, in mode full.
test-full:
	@SITEPROF_TEST_MODE=full $(MAKE) --no-print-directory test ONLY=harmless/

coarse_clock_test_SOURCES := sampler/full/coarse_clock.c
coarse_clock_test_LIBS := -ldl
