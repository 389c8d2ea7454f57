# What the server's tests need built.

TEST_PRODUCTS += $(BUILD)/tests/server/simulate-upload

$(BUILD)/tests/server/simulate-upload: \
		$(call objects,tests/server/simulate_upload.c tests/unit/simulated.c) $(COMMON)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(COMMON_LIBS)

token_test_SOURCES := ingest/token.c
slurm_record_test_SOURCES := ingest/slurm_record.c
command_test_SOURCES := ingest/command.c
