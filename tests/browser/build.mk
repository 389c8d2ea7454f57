# The pages' benchmark; see docs/pages.md.

BENCH_TARGETS += bench-pages

.PHONY: bench-pages
bench-pages:
	@$(call install_packages,build sandbox test node)
	@$(MAKE) $(SUBMAKE_FLAGS) all $(BUILD)/tests/scale/send $(NODE_MODULES)
	@SITEPROF_BUILD=$(BUILD) node tests/browser/bench.js
