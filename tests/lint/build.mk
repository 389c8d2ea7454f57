# `make lint`. Its parts also run alone; clang-tidy looks again only at what has changed.

# $(call find_sources,FIND_TESTS)
find_sources = $(sort $(patsubst ./%,%,$(shell find . \( -name .git -o -name node_modules \
	-o -name vendor -o -path './build*' -o -path ./shared \) -prune -o -type f \( $(1) \) -print)))

LINT_C := $(call find_sources,-name '*.c')
LINT_HEADERS := $(call find_sources,-name '*.h')
LINT_CXX = $(call find_sources,-name '*.cc' -o -name '*.cpp')
LINT_SHELL = $(call find_sources,-name '*.sh' -o -name '*.bash' -o -name '*.bats' \
	-o -perm -u+x -exec grep -qE '^#!.*\b(ba)?sh$$' {} \;)
TIDY_DIR := $(OBJ)/lint
TIDY_STAMPS := $(patsubst %,$(TIDY_DIR)/%.tidy,$(LINT_C))
# How many states clang's analyzer explores in each function. Most need far fewer, and the few that
# reach the limit take most of the time. `lint-deep` has clang's own default.
TIDY_STATES := 5000
TIDY_FLAGS = -std=gnu11 -Wall -Wextra $(INCLUDES) $(DEFINES) $(CPPFLAGS) \
	-Xclang -analyzer-config -Xclang max-nodes=$(TIDY_STATES) \
	$(addprefix -isystem ,$(shell mpicc.openmpi --showme:incdirs))
NODE_BIN := tests/node_modules/.bin

LINT_PARTS := lint-includes lint-keys lint-format lint-shell lint-js lint-tidy

.PHONY: lint $(LINT_PARTS) lint-deep list-lint-parts format schema

lint:
	@$(call install_packages,build lint node)
	@$(MAKE) $(SUBMAKE_FLAGS) --keep-going --output-sync $(LINT_PARTS)
	@echo "Lint found nothing."

list-lint-parts:
	@echo $(LINT_PARTS)

format:
	clang-format -i $(LINT_C) $(LINT_HEADERS) $(LINT_CXX)

lint-format:
	@clang-format --dry-run --Werror $(LINT_C) $(LINT_HEADERS) $(LINT_CXX)

lint-includes:
	@awk -f tests/lint/includes.awk tests/lint/layers \
		$(filter-out tests/% packaging/%,$(LINT_C) $(LINT_HEADERS))

# A read of a report that bypasses reading.h would escape the tests' check of its key.
lint-keys:
	@! grep -nE 'json_object_get\([^;]*"' $(filter analysis/% cli/% ingest/%,$(LINT_C) $(LINT_HEADERS)) \
		|| { echo "Use value_at() for a report, and answer_value() for other JSON." >&2; false; }

lint-tidy: $(TIDY_STAMPS)

lint-deep:
	@$(call install_packages,build lint)
	@$(MAKE) $(SUBMAKE_FLAGS) --keep-going --output-sync lint-tidy \
		TIDY_DIR=$(OBJ)/lint-deep TIDY_STATES=225000

$(TIDY_DIR)/%.tidy: % $(LINT_HEADERS) $(call find_sources,-name .clang-tidy) | $(GENERATED)
	@mkdir -p $(@D)
	@clang-tidy --quiet $< -- $(TIDY_FLAGS) $(EXTRA_CFLAGS) -fno-caret-diagnostics
	@touch $@

lint-shell:
	@shellcheck --external-sources --source-path=SCRIPTDIR $(LINT_SHELL)

# The pages' types and the tables of docs/json.md are committed, so that a build needs no Node.js.
schema: tests/node_modules/.package-lock.json
	@tests/schema/generate.js

lint-js: tests/node_modules/.package-lock.json
	@tests/schema/generate.js --check
	@$(NODE_BIN)/eslint --config tests/lint/eslint.config.js --max-warnings 0 web-static tests
	@$(NODE_BIN)/tsc --project tests/lint/tsconfig.json
