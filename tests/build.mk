# `make test`, and what it builds. See docs/contributing.md.
#
# tests/unit/NAME_test.c is one program. It links the analysis, common/ and tests/support/, and
# whatever a build.mk or a tests/unit/*.mk names for it:
#
#   NAME_test_SOURCES := ingest/auth/token.c
#   NAME_test_LIBS := -lpq

include $(wildcard tests/unit/*.mk $(addprefix tests/,browser/build.mk fuzz/build.mk lint/build.mk) \
	$(addprefix tests/,support/*/build.mk e2e/*/build.mk bench/*/build.mk))

UNIT_NAMES := $(basename $(notdir $(wildcard tests/unit/*_test.c)))
UNIT_PROGRAMS := $(addprefix $(BUILD)/tests/unit/,$(UNIT_NAMES))
UNIT_SUPPORT := $(OBJ)/tests/libsupport.a
SANITIZE := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
NODE_MODULES := tests/node_modules/.package-lock.json

.PHONY: test test-slow prepare-tests test-products unit-programs sanitized-unit-programs

$(UNIT_SUPPORT): $(call objects,$(wildcard tests/support/*.c))

$(foreach name,$(UNIT_NAMES),$(eval $(BUILD)/tests/unit/$(name): $(call objects,$($(name)_SOURCES))))

$(UNIT_PROGRAMS): $(BUILD)/tests/unit/%: $(OBJ)/tests/unit/%.o $(UNIT_SUPPORT) $(ANALYSIS)
	@mkdir -p $(@D)
	$(LINK) -o $@ $(filter %.o,$^) $(filter %.a,$^) $($*_LIBS) $(ANALYSIS_LIBS) -lcmocka -pthread

unit-programs: $(UNIT_PROGRAMS)

sanitized-unit-programs:
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/sanitized CFLAGS='-O1 -g1 $(SANITIZE)' unit-programs

$(NODE_MODULES): tests/package.json tests/package-lock.json
	cd tests && npm ci --ignore-scripts --no-audit --no-fund

TEST_PRODUCTS += $(BUILD)/tests/cpu-time
$(BUILD)/tests/cpu-time: $(call objects,tests/runner/cpu_time.c)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^

test-products: $(NODE_MODULES) all unit-programs sanitized-unit-programs $(TEST_PRODUCTS)

prepare-tests:
	@$(call install_packages,build sandbox mpi test node $(MORE_PACKAGES))
	@$(MAKE) $(filter-out --max-load=%,$(SUBMAKE_FLAGS)) test-products

test: prepare-tests
	@SITEPROF_BUILD=$(BUILD) tests/run $(if $(VERBOSE),--verbose) $(ONLY)

# The long forms of the files that have one, after the lint's.
SLOW_FILES = $(shell grep -rlE --include='*.bats' --include='*.test.js' 'SITEPROF_TEST_SLOW|long_form' \
	tests/e2e tests/browser)

test-slow: lint-deep
	@$(call install_packages,slow)
	@SITEPROF_TEST_SLOW=yes $(MAKE) --no-print-directory test ONLY='$(SLOW_FILES)'
