# The `siteprof` command.

PRODUCTS += $(BIN)/siteprof
RANK_ORDER_SOURCES := $(wildcard cli/rank_order/*.c)

$(BIN)/siteprof: $(call objects,$(wildcard cli/*.c) $(RANK_ORDER_SOURCES)) $(ANALYSIS)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(ANALYSIS_LIBS) -lmetis
