# The tests of the plugin.

TEST_PRODUCTS += $(BUILD)/tests/slurm/pyxis_stand_in.so
$(call objects,tests/e2e/slurm/pyxis_stand_in.c): EXTRA_CFLAGS += $(SLURM_CFLAGS) -fvisibility=default
$(BUILD)/tests/slurm/pyxis_stand_in.so: $(call objects,tests/e2e/slurm/pyxis_stand_in.c)
	@mkdir -p $(@D)
	$(LINK) -shared -o $@ $^
