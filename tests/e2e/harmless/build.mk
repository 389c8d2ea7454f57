# The programs that must run unchanged under the sampler.

HARMLESS := $(BUILD)/tests/harmless
HARMLESS_SOURCES := tests/e2e/harmless/programs
HARMLESS_FRAME := $(HARMLESS_SOURCES)/cases.c $(HARMLESS_SOURCES)/cases.h
HARMLESS_FLAGS = -std=gnu11 -O2 -g -I. -D_GNU_SOURCE $(WARNINGS) -pthread -Wl,-z,now
HARMLESS_PROGRAMS := $(addprefix $(HARMLESS)/,bindings collected handlers loader mappings masks \
	processes signal_stacks stacks threads waiting)

$(HARMLESS_PROGRAMS): $(HARMLESS)/%: $(HARMLESS_SOURCES)/%.c $(HARMLESS_FRAME)
	@mkdir -p $(@D)
	$(CC) $(HARMLESS_FLAGS) -o $@ $(filter %.c,$^) -ldl $(libraries_of_$(@F))

libraries_of_collected := -lgc
libraries_of_bindings = -L$(HARMLESS) -lnamesakes -Wl,-rpath,'$$ORIGIN'
$(HARMLESS)/bindings: $(HARMLESS)/libnamesakes.so

$(HARMLESS)/libnamesakes.so: $(HARMLESS_SOURCES)/namesakes.c
	@mkdir -p $(@D)
	$(CC) $(HARMLESS_FLAGS) -fno-builtin -fPIC -shared -o $@ $<

$(HARMLESS)/go_plugin.so: $(HARMLESS_SOURCES)/go_plugin.go
	@mkdir -p $(@D)
	GOCACHE=$(abspath $(OBJ))/go go build -buildmode=c-shared -ldflags='-s -w' -o $@ $<

built_static := gcc -static
built_32 := gcc -m32
built_gprof := gcc -pg
built_asan := gcc -fsanitize=address
built_tsan := gcc -fsanitize=thread
built_clang_asan := clang -fsanitize=address
built_clang_tsan := clang -fsanitize=thread
built_plain := gcc -gdwarf-4
built_own_libc := gcc -Wl,--dynamic-linker=libc/ld.so,-rpath,libc
HARMLESS_BUILDS := $(addprefix $(HARMLESS)/built_,static 32 gprof asan tsan clang_asan clang_tsan \
	plain own_libc)

$(HARMLESS_BUILDS): $(HARMLESS_SOURCES)/built.c $(HARMLESS_FRAME)
	@mkdir -p $(@D)
	$($(@F)) $(HARMLESS_FLAGS) -o $@ $(filter %.c,$^)

$(HARMLESS)/plugin.so: $(HARMLESS_SOURCES)/plugin.c
	@mkdir -p $(@D)
	$(CC) $(HARMLESS_FLAGS) -fPIC -shared -o $@ $<

$(HARMLESS)/cxx_plugin.so: $(HARMLESS_SOURCES)/cxx_plugin.cc
	@mkdir -p $(@D)
	$(CXX) -O2 -fPIC -shared -o $@ $<

# The sampler as it works before glibc 2.35.
$(HARMLESS)/old/%.so: private LINK += -Wl,--wrap=object_init
$(HARMLESS)/old/libsiteprof.so $(HARMLESS)/old/oracle.so: $(call objects,tests/e2e/harmless/without_finder.c)

$(HARMLESS)/old/libsiteprof.so: $(call objects,$(PRELOAD_SOURCES)) $(INJECT)
	@mkdir -p $(@D)
	$(SAMPLER_LINK)

$(HARMLESS)/oracle.so $(HARMLESS)/old/oracle.so: $(call objects,tests/e2e/harmless/oracle/oracle.c $(UNWIND_SOURCES))
	@mkdir -p $(@D)
	$(LINK) -shared -o $@ $^ -lunwind

$(HARMLESS)/relax: tests/e2e/harmless/oracle/relax.f90
	@mkdir -p $(@D)
	gfortran -O2 -fopenmp -fstack-arrays -o $@ $<

HARMLESS_PRODUCTS := $(HARMLESS_PROGRAMS) $(HARMLESS_BUILDS) $(addprefix $(HARMLESS)/, \
	plugin.so cxx_plugin.so go_plugin.so old/libsiteprof.so oracle.so old/oracle.so relax)
TEST_PRODUCTS += $(HARMLESS_PRODUCTS)

.PHONY: harmless-programs
harmless-programs: $(HARMLESS_PRODUCTS)
