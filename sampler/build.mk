# The preloaded library and the collector.

# The preloaded libraries exist for x86-64 alone. Elsewhere all is sampled from outside.
MACHINE := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine 2>/dev/null || uname -m)))

UNWIND_SOURCES := $(wildcard sampler/unwind/*.c) sampler/arch/$(MACHINE)_instruction.c
INTERPRETER_SOURCES := $(wildcard sampler/interpreters/*.c)
PRELOAD_SOURCES := $(wildcard sampler/preload/*.c) $(UNWIND_SOURCES) $(INTERPRETER_SOURCES)
FULL_SOURCES := $(wildcard sampler/full/*.c)

# Loops are decoded by Zydis 4, if it is there. It knows only x86. ZYDIS=no builds without it.
ZYDIS ?= $(if $(filter x86_64,$(MACHINE)),$(shell echo 'void *decode = ZydisDecoderDecodeFull;' | \
	$(CC) $(CPPFLAGS) -include Zydis/Zydis.h -fsyntax-only -x c - 2>/dev/null && echo yes))
WITH_ZYDIS := $(filter yes,$(ZYDIS))
UNUSED_DECODER := sampler/collector/probes/loops/decoder_$(if $(WITH_ZYDIS),none,zydis).c

COLLECTOR_SOURCES := $(filter-out $(UNUSED_DECODER),$(call sources_in,sampler/collector)) \
	sampler/arch/$(MACHINE)_instruction.c \
	$(patsubst %,sampler/unwind/%.c,cfi eh_frame epilogue expression step) $(INTERPRETER_SOURCES)
COLLECTOR_LIBS := -ldw -lelf -liberty $(if $(WITH_ZYDIS),-lZydis) $(FORMAT_LIBS) -lm -pthread -ldl

# Fortified headers would rename the calls that the library defines. Binding at load keeps the
# loader out of the signal handler, and each segment fewer saves every process a mapping. A moved
# signal frame would not match a shadow stack, so the library must not claim to support one.
# It links neither libpthread nor libdl, which an older glibc would load into every process.
$(call objects,$(PRELOAD_SOURCES)): EXTRA_CFLAGS += -U_FORTIFY_SOURCE -fasynchronous-unwind-tables \
	-fcf-protection=none -fdata-sections
PRELOAD_LINK = $(LINK) -shared -Wl,-z,defs,-z,nodelete,-z,noseparate-code,-z,norelro,-Bsymbolic-functions \
	-o $@ $^

SAMPLER_LINK = $(PRELOAD_LINK) -nostartfiles -Wl,-T,sampler/preload/layout.ld \
	-Wl,--version-script=sampler/preload/versions.map,--wrap=syscall

$(LIB)/libsiteprof.so: $(call objects,$(PRELOAD_SOURCES)) $(INJECT)
	@mkdir -p $(@D)
	$(SAMPLER_LINK)

# Mode full's library is the sampler with the wrappers, and is preloaded in its place. A program may
# pass NULL where a header says that it must not. Vector instructions make the counting slower.
$(call objects,$(FULL_SOURCES)): EXTRA_CFLAGS += -U_FORTIFY_SOURCE -fasynchronous-unwind-tables \
	-fno-stack-protector -fno-delete-null-pointer-checks -fno-tree-vectorize

$(LIB)/libsiteprof-full.so: $(call objects,$(PRELOAD_SOURCES) $(FULL_SOURCES)) $(INJECT)
	@mkdir -p $(@D)
	$(SAMPLER_LINK)

# An add-on is a folder of sampler/, and is preloaded beside either of those. See addon.h.
ADDONS := $(notdir $(wildcard sampler/counts sampler/gpu sampler/heap))
ADDON_LIBRARIES := $(ADDONS:%=$(LIB)/libsiteprof-%.so)
addon_objects = $(call objects,$(wildcard sampler/$(1)/*.c))

$(foreach addon,$(ADDONS),$(call addon_objects,$(addon))): EXTRA_CFLAGS += -U_FORTIFY_SOURCE \
	-fasynchronous-unwind-tables -fcf-protection=none -fno-stack-protector -fno-builtin
$(foreach addon,$(ADDONS),$(eval $(LIB)/libsiteprof-$(addon).so: $(call addon_objects,$(addon))))

$(LIB)/libsiteprof-gpu.so: $(call objects,sampler/preload/dynamic.c)
# A counted call's arguments may be in any vector register.
$(call objects,$(patsubst %,sampler/counts/%.c,gates rows tally)): EXTRA_CFLAGS += -mgeneral-regs-only
$(LIB)/libsiteprof-counts.so: $(call objects,sampler/unwind/cfi.c sampler/unwind/eh_frame.c \
	sampler/preload/dynamic.c)
$(LIB)/libsiteprof-counts.so: ADDON_LDFLAGS := -Wl,--version-script=sampler/counts/versions.map

$(ADDON_LIBRARIES): $(INJECT)
	@mkdir -p $(@D)
	$(LINK) -shared -Wl,-z,defs,-z,nodelete -o $@ $(filter %.o,$^) $(filter %.a,$^) $(ADDON_LDFLAGS)

$(LIB)/libsiteprof-heap.so: $(call objects,sampler/preload/dynamic.c) sampler/heap/layout.ld
$(LIB)/libsiteprof-heap.so: ADDON_LDFLAGS := -Wl,-T,sampler/heap/layout.ld \
	-Wl,--version-script=sampler/heap/versions.map

$(LIBEXEC)/siteprof-collector: $(call objects,$(COLLECTOR_SOURCES)) $(SITE)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(COLLECTOR_LIBS)

PRODUCTS += $(LIBEXEC)/siteprof-gpus
$(LIBEXEC)/siteprof-gpus: $(call objects,$(call sources_in,sampler/gpu_reader)) $(INJECT)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ -lm -ldl

PRODUCTS += $(patsubst sampler/%,$(BUILD)/%,$(wildcard sampler/include/*))
$(BUILD)/include/%: sampler/include/%
	install -D -m 644 $< $@

PRODUCTS += $(if $(filter x86_64,$(MACHINE)),$(LIB)/libsiteprof.so $(LIB)/libsiteprof-full.so \
	$(ADDON_LIBRARIES))
PRODUCTS += $(LIBEXEC)/siteprof-collector
