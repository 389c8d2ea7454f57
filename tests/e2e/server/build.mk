# What the server's tests need built.

TEST_PRODUCTS += $(BUILD)/tests/server/simulate-upload

$(BUILD)/tests/server/simulate-upload: \
		$(call objects,tests/e2e/server/simulate_upload.c tests/support/simulated.c \
		tests/support/simulated_gpus.c) $(ANALYSIS)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(ANALYSIS_LIBS)

TEST_PRODUCTS += $(BUILD)/tests/server/unruly-sender

$(BUILD)/tests/server/unruly-sender: \
		$(call objects,tests/e2e/server/unruly_sender.c tests/support/simulated.c) $(ANALYSIS)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(ANALYSIS_LIBS) -pthread

TEST_PRODUCTS += $(BUILD)/tests/server/starve $(BUILD)/tests/server/failing_malloc.so

$(BUILD)/tests/server/starve: $(call objects,tests/e2e/server/starve.c) $(SITE)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ -lpq $(SITE_LIBS)

$(BUILD)/tests/server/failing_malloc.so: tests/e2e/server/failing_malloc.c tests/e2e/server/shortage.h
	@mkdir -p $(@D)
	$(CC) -O2 -g -I. -D_GNU_SOURCE -shared -fPIC -o $@ $< -ldl

token_test_SOURCES := ingest/auth/token.c
json_text_test_SOURCES := ingest/json_text.c
slurm_record_test_SOURCES := ingest/slurm/slurm_record.c
command_test_SOURCES := ingest/slurm/command.c

TEST_PRODUCTS += $(BUILD)/tests/server/list-questions

$(BUILD)/tests/server/list-questions: $(call objects,tests/e2e/server/list_questions.c) $(SITE)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(SITE_LIBS)
