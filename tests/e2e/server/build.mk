# What the server's tests need built.

TEST_PRODUCTS += $(BUILD)/tests/server/simulate-upload

$(BUILD)/tests/server/simulate-upload: \
		$(call objects,tests/e2e/server/simulate_upload.c tests/support/simulated.c) $(ANALYSIS)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(ANALYSIS_LIBS)

TEST_PRODUCTS += $(BUILD)/tests/server/unruly-sender $(BUILD)/tests/server/fuzz-upload

$(BUILD)/tests/server/unruly-sender: \
		$(call objects,tests/e2e/server/unruly_sender.c tests/support/simulated.c) $(ANALYSIS)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(ANALYSIS_LIBS) -pthread

FUZZ_UPLOAD_SOURCES := tests/fuzz/upload.c $(OBJ)/generated/profile.pb-c.c \
	$(call sources_in,analysis/core analysis/sections analysis/findings analysis/report common/format) \
	common/site/rules.c \
	$(patsubst %,common/base/%.c,arena buffer error text)

$(BUILD)/tests/server/fuzz-upload: $(FUZZ_UPLOAD_SOURCES) $(ANALYSIS)
	@mkdir -p $(@D)
	clang -std=gnu11 -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
		$(INCLUDES) $(DEFINES) -o $@ $^ $(ANALYSIS_LIBS)

token_test_SOURCES := ingest/auth/token.c
slurm_record_test_SOURCES := ingest/slurm/slurm_record.c
command_test_SOURCES := ingest/slurm/command.c
