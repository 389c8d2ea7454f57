# The `siteprof` command.

PRODUCTS += $(BIN)/siteprof
RANK_ORDER_SOURCES := $(filter-out %/command.c,$(wildcard cli/rank_order/*.c))

# libotf2 is used if it is there, under Debian's name or its own. OTF2=no does without it.
has_otf2 = $(shell $(CC) $(CPPFLAGS) $(LDFLAGS) -shared -include otf2/otf2.h -x c /dev/null -o /dev/null \
	$(1) 2>/dev/null && echo $(1))
OTF2_LIBS := $(if $(filter no,$(OTF2)),,$(or $(call has_otf2,-lopen-trace-format2),$(call has_otf2,-lotf2)))
CLI_SOURCES := $(filter-out cli/trace/$(if $(OTF2_LIBS),otf2_absent,otf2).c,$(call sources_in,cli))

$(BIN)/siteprof: $(call objects,$(CLI_SOURCES)) $(ANALYSIS)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(ANALYSIS_LIBS) -lmetis $(OTF2_LIBS)
