# `siteprof sandbox` is a set of scripts, which the CLI executes.

SANDBOX_SCRIPTS := $(patsubst cli/%,$(LIBEXEC)/%,cli/sandbox/sandbox $(wildcard cli/sandbox/*.sh))
PRODUCTS += $(SANDBOX_SCRIPTS)

$(SANDBOX_SCRIPTS): $(LIBEXEC)/%: cli/%
	install -D -m $(if $(suffix $@),644,755) $< $@
