# The one analysis, with its report, exports and comparison: the layer above common/.

GENERATED += $(OBJ)/generated/pprof.pb-c.h
ANALYSIS := $(OBJ)/libanalysis.a $(SITE)
ANALYSIS_LIBS := $(SITE_LIBS) -lz

$(OBJ)/libanalysis.a: $(call objects,$(call sources_in,analysis)) $(OBJ)/generated/pprof.pb-c.o
