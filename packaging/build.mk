# System packages, `make install` and `make demo`.

PREFIX ?= /usr/local
INSTALL_PACKAGES ?= yes

# $(call install_packages,GROUPS)
install_packages = $(if $(filter yes,$(INSTALL_PACKAGES)),packaging/packages install $(1),true)

.PHONY: install uninstall demo

# Every object waits for the generated headers, so this runs before the compiler can complain.
$(GENERATED): | $(OBJ)/packages.checked
$(OBJ)/packages.checked: packaging/packages.txt
	@CC='$(CC)' CPPFLAGS='$(CPPFLAGS)' packaging/packages check build
	@mkdir -p $(@D)
	@touch $@

PRODUCTS += $(SHARE)/siteprof.conf
$(SHARE)/siteprof.conf: packaging/siteprof.conf
	install -D -m 644 $< $@

# `install` replaces a file instead of writing into it, which running jobs would not survive.
install: all
	cd $(BUILD) && find bin include lib libexec share -type f | while read -r file; do \
		if [ -x "$$file" ]; then mode=755; else mode=644; fi; \
		install -D -m $$mode "$$file" "$(INSTALL_ROOT)/$$file" || exit; \
	done

uninstall:
	rm -f $(foreach program,siteprof siteprofd,"$(INSTALL_ROOT)/bin/$(program)")
	rm -f $(foreach suffix,h f90,"$(INSTALL_ROOT)/include/siteprof.$(suffix)")
	rm -rf $(foreach folder,lib libexec share,"$(INSTALL_ROOT)/$(folder)/siteprof")

INSTALL_ROOT = $(if $(filter /%,$(firstword $(DESTDIR)$(PREFIX))),,$(CURDIR)/)$(DESTDIR)$(PREFIX)

DEMO_DIR ?= $(BUILD)/demo/sandbox
DEMO_MPICC ?= mpicc.openmpi

TEST_PRODUCTS += $(BUILD)/demo/heat
$(BUILD)/demo/heat: packaging/demo/heat.c
	@mkdir -p $(@D)
	$(DEMO_MPICC) -O2 -g $(WARNINGS) -o $@ $< -lm

TEST_PRODUCTS += $(BUILD)/demo/history
$(BUILD)/demo/history: $(call objects,packaging/demo/history.c tests/unit/simulated.c) $(COMMON)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(COMMON_LIBS)

demo:
	@$(call install_packages,build sandbox mpi)
	@echo "Building siteprof."
	@$(MAKE) $(SUBMAKE_FLAGS) all $(BUILD)/demo/heat
	@packaging/demo/run $(BUILD) "$(DEMO_DIR)"
