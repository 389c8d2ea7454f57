# The Slurm plugin, and the helper that does its work in processes of their own.
# Both are tied to one Slurm release: SLURM_PREFIX names where that is installed, if not in /usr.

SLURM_CFLAGS := $(if $(SLURM_PREFIX),-isystem $(SLURM_PREFIX)/include)
SLURM_LIBDIR ?= $(if $(SLURM_PREFIX),$(SLURM_PREFIX)/lib)
SLURM_LIBS := $(if $(SLURM_LIBDIR),-L$(SLURM_LIBDIR) -Xlinker -rpath=$(SLURM_LIBDIR)) -lslurm
PLUGIN_SOURCES := $(wildcard spank/*.c)
NODE_SOURCES := $(wildcard spank/upload/*.c)

$(call objects,$(PLUGIN_SOURCES) $(NODE_SOURCES)): EXTRA_CFLAGS += $(SLURM_CFLAGS)
$(call objects,spank/plugin.c): EXTRA_CFLAGS += -fvisibility=default

$(LIB)/spank_siteprof.so: $(call objects,$(PLUGIN_SOURCES)) $(COMMON) spank/exports.map
	@mkdir -p $(@D)
	$(LINK) -shared -Wl,--version-script=spank/exports.map -o $@ $(filter-out %.map,$^) -pthread -ldl

$(LIBEXEC)/siteprof-node: $(call objects,$(NODE_SOURCES)) $(COMMON)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(COMMON_LIBS) $(SLURM_LIBS) -pthread

PRODUCTS += $(LIB)/spank_siteprof.so $(LIBEXEC)/siteprof-node
