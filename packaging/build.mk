# System packages and `make demo`.

INSTALL_PACKAGES ?= yes

# $(call install_packages,GROUPS)
install_packages = $(if $(filter yes,$(INSTALL_PACKAGES)),packaging/packages install $(1),true)

.PHONY: demo

# Every object waits for the generated headers, so this runs before the compiler can complain.
$(GENERATED): | $(OBJ)/packages.checked
$(OBJ)/packages.checked: packaging/packages.txt
	@CC='$(CC)' CPPFLAGS='$(CPPFLAGS) $(SLURM_CFLAGS)' packaging/packages check $(if $(WITHOUT_SERVER),build-nodes,build)
	@mkdir -p $(@D)
	@touch $@

include packaging/install.mk

DEMO_DIR ?= $(BUILD)/demo/sandbox
DEMO_MPICC ?= mpicc.openmpi

TEST_PRODUCTS += $(BUILD)/demo/heat
$(BUILD)/demo/heat: packaging/demo/heat.c
	@mkdir -p $(@D)
	$(DEMO_MPICC) -O2 -g $(WARNINGS) -o $@ $< -lm

TEST_PRODUCTS += $(BUILD)/demo/history
$(BUILD)/demo/history: $(call objects,packaging/demo/history.c packaging/demo/shapes.c \
		tests/support/simulated.c tests/support/simulated_loops.c) $(ANALYSIS)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(ANALYSIS_LIBS)

demo:
	@$(call install_packages,build sandbox mpi)
	@echo "Building siteprof."
	@$(MAKE) $(SUBMAKE_FLAGS) all $(BUILD)/demo/heat $(BUILD)/demo/history
	@packaging/demo/run $(BUILD) "$(DEMO_DIR)"
