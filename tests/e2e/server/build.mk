# What the server's tests need built.

TEST_PRODUCTS += $(BUILD)/tests/server/simulate-upload

$(BUILD)/tests/server/simulate-upload: \
		$(call objects,tests/e2e/server/simulate_upload.c tests/support/simulated.c) $(ANALYSIS)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(ANALYSIS_LIBS)

TEST_PRODUCTS += $(BUILD)/tests/server/unruly-sender

$(BUILD)/tests/server/unruly-sender: \
		$(call objects,tests/e2e/server/unruly_sender.c tests/support/simulated.c) $(ANALYSIS)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(ANALYSIS_LIBS) -pthread

token_test_SOURCES := ingest/auth/token.c
slurm_record_test_SOURCES := ingest/slurm/slurm_record.c
command_test_SOURCES := ingest/slurm/command.c

TEST_PRODUCTS += $(BUILD)/tests/server/list-questions

$(BUILD)/tests/server/list-questions: $(call objects,tests/e2e/server/list_questions.c) $(SITE)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(SITE_LIBS)
