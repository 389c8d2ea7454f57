# The `siteprof` command.

PRODUCTS += $(BIN)/siteprof

$(BIN)/siteprof: $(call objects,$(wildcard cli/*.c)) $(COMMON)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(COMMON_LIBS)
