# What the server's tests need built.

TEST_PRODUCTS += $(BUILD)/tests/server/simulate-upload

$(BUILD)/tests/server/simulate-upload: \
		$(call objects,tests/server/simulate_upload.c tests/unit/simulated.c) $(COMMON)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(COMMON_LIBS)

TEST_PRODUCTS += $(BUILD)/tests/server/unruly-sender $(BUILD)/tests/server/fuzz-upload

$(BUILD)/tests/server/unruly-sender: \
		$(call objects,tests/server/unruly_sender.c tests/unit/simulated.c) $(COMMON)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(COMMON_LIBS) -pthread

FUZZ_UPLOAD_SOURCES := tests/server/fuzz_upload.c $(OBJ)/generated/profile.pb-c.c \
	$(wildcard common/analysis/*.c common/report/*.c) \
	$(patsubst %,common/%.c,buffer error message profile text upload)

$(BUILD)/tests/server/fuzz-upload: $(FUZZ_UPLOAD_SOURCES) $(COMMON)
	@mkdir -p $(@D)
	clang -std=gnu11 -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
		$(INCLUDES) $(DEFINES) -o $@ $^ $(COMMON_LIBS)

token_test_SOURCES := ingest/token.c
slurm_record_test_SOURCES := ingest/slurm_record.c
command_test_SOURCES := ingest/command.c
