# The Slurm plugin, and the helper that does its work in processes of their own.
# Both are tied to one Slurm release: SLURM_PREFIX names where that is installed, if not in /usr.
# SLURM_INCLUDEDIR, which holds slurm/spank.h, and SLURM_LIBDIR name its two parts alone.

SLURM_INCLUDEDIR ?= $(if $(SLURM_PREFIX),$(SLURM_PREFIX)/include)
SLURM_CFLAGS := $(if $(SLURM_INCLUDEDIR),-isystem $(SLURM_INCLUDEDIR))
SLURM_LIBDIR ?= $(if $(SLURM_PREFIX),$(SLURM_PREFIX)/lib)
SLURM_LIBS := $(if $(SLURM_LIBDIR),-L$(SLURM_LIBDIR) -Xlinker -rpath=$(SLURM_LIBDIR)) -lslurm
PLUGIN_SOURCES := $(wildcard spank/plugin/*.c)
NODE_SOURCES := $(wildcard spank/node/*.c)

# The compiler would pass over a folder without the headers, and take those of another release.
ifneq ($(SLURM_INCLUDEDIR),)
ifeq ($(wildcard $(SLURM_INCLUDEDIR)/slurm/spank.h),)
$(error there is no slurm/spank.h in $(SLURM_INCLUDEDIR): check SLURM_PREFIX or SLURM_INCLUDEDIR)
endif
endif

# This file changes when another Slurm is named, and so has both built again. Naming none, as in a
# later `make install`, keeps what was built.
SLURM_CHOICE := $(OBJ)/slurm.choice
.PHONY: check-slurm-choice
$(SLURM_CHOICE): $(if $(SLURM_INCLUDEDIR)$(SLURM_LIBDIR),check-slurm-choice)
	@mkdir -p $(@D)
	@echo '$(SLURM_CFLAGS) $(SLURM_LIBS)' | cmp -s - $@ || echo '$(SLURM_CFLAGS) $(SLURM_LIBS)' >$@

$(call objects,$(PLUGIN_SOURCES) $(NODE_SOURCES)): $(SLURM_CHOICE)
$(call objects,$(PLUGIN_SOURCES) $(NODE_SOURCES)): EXTRA_CFLAGS += $(SLURM_CFLAGS)
$(call objects,spank/plugin/plugin.c): EXTRA_CFLAGS += -fvisibility=default

$(LIB)/spank_siteprof.so: $(call objects,$(PLUGIN_SOURCES)) $(SITE) spank/plugin/exports.map
	@mkdir -p $(@D)
	$(LINK) -shared -Wl,--version-script=spank/plugin/exports.map -o $@ $(filter-out %.map,$^) -pthread -ldl

$(LIBEXEC)/siteprof-node: $(call objects,$(NODE_SOURCES)) $(SITE)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(SITE_LIBS) $(SLURM_LIBS) -pthread

PRODUCTS += $(LIB)/spank_siteprof.so $(LIBEXEC)/siteprof-node
