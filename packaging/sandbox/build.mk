# `siteprof sandbox` is a set of scripts, which the CLI executes.

SANDBOX_SCRIPTS := $(patsubst packaging/%,$(LIBEXEC)/%,packaging/sandbox/sandbox $(wildcard packaging/sandbox/*.sh))
PRODUCTS += $(SANDBOX_SCRIPTS)

$(SANDBOX_SCRIPTS): $(LIBEXEC)/%: packaging/%
	install -D -m $(if $(suffix $@),644,755) $< $@

PRODUCTS += $(LIBEXEC)/sandbox/loopback.so
$(LIBEXEC)/sandbox/loopback.so: $(call objects,packaging/sandbox/loopback.c)
	@mkdir -p $(@D)
	$(LINK) -shared -o $@ $^
