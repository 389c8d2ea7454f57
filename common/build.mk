# Code that several components share, in one archive for each layer. A program links the layers that
# it may use, and of those only what it calls. tests/lint/layers has who may use which.

GENERATED := $(OBJ)/generated/profile.pb-c.h $(OBJ)/generated/trace.pb-c.h

# Each names its archive and those below it, in the order for the linker.
BASE := $(OBJ)/libbase.a
INJECT := $(OBJ)/libinject.a $(BASE)
FORMAT := $(OBJ)/libformat.a $(BASE)
SITE := $(OBJ)/libsite.a $(OBJ)/libcommand.a $(OBJ)/libformat.a $(INJECT)
FORMAT_LIBS := -lprotobuf-c -lzstd
SITE_LIBS := $(FORMAT_LIBS) -ljansson -linih -lcurl -lmunge -lcrypto -lm -pthread

$(OBJ)/libbase.a: $(call objects,$(call sources_in,common/base))
$(OBJ)/libinject.a: $(call objects,$(call sources_in,common/inject))
$(OBJ)/libformat.a: $(call objects,$(call sources_in,common/format)) $(OBJ)/generated/profile.pb-c.o \
	$(OBJ)/generated/trace.pb-c.o
$(OBJ)/libcommand.a: $(call objects,$(call sources_in,common/command))
$(OBJ)/libsite.a: $(call objects,$(call sources_in,common/site))

# One call makes both files, which before make 4.3 only a pattern rule can say.
vpath %.proto common/format analysis/export
.PRECIOUS: $(OBJ)/generated/%.pb-c.c
$(OBJ)/generated/%.pb-c.c $(OBJ)/generated/%.pb-c.h: %.proto
	@mkdir -p $(@D)
	protoc-c --proto_path=$(<D) --c_out=$(@D) $<

$(OBJ)/generated/%.pb-c.o: $(OBJ)/generated/%.pb-c.c
	$(COMPILE) -c -o $@ $<

# The assembler includes this file, unseen by the compiler's own list of dependencies.
$(OBJ)/common/site/rules.o: common/site/default.rules
