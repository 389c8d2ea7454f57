# The `siteprof` command.

PRODUCTS += $(BIN)/siteprof
RANK_ORDER_SOURCES := $(filter-out %/command.c,$(wildcard cli/rank_order/*.c))

$(BIN)/siteprof: $(call objects,$(call sources_in,cli)) $(ANALYSIS)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(ANALYSIS_LIBS) -lmetis
