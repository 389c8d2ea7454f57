# `siteprof sandbox` is a set of scripts, which the CLI executes.

SANDBOX_SCRIPTS := $(patsubst cli/%,$(LIBEXEC)/%,cli/sandbox/sandbox $(wildcard cli/sandbox/*.sh))
PRODUCTS += $(SANDBOX_SCRIPTS)

$(SANDBOX_SCRIPTS): $(LIBEXEC)/%: cli/%
	install -D -m $(if $(suffix $@),644,755) $< $@

PRODUCTS += $(LIBEXEC)/sandbox/loopback.so
$(LIBEXEC)/sandbox/loopback.so: $(call objects,cli/sandbox/loopback.c)
	@mkdir -p $(@D)
	$(LINK) -shared -o $@ $^
