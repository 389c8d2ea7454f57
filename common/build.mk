# Code that several components share. It is an archive, so a program links only what it calls.

GENERATED := $(OBJ)/generated/profile.pb-c.h $(OBJ)/generated/pprof.pb-c.h
COMMON_SOURCES := $(wildcard common/*.c common/*/*.c)
COMMON := $(OBJ)/libcommon.a
COMMON_LIBS := -lprotobuf-c -lzstd -ljansson -linih -lcurl -lmunge -lcrypto -lz -lm

$(OBJ)/generated/profile.pb-c.c $(OBJ)/generated/profile.pb-c.h &: common/profile.proto
	@mkdir -p $(@D)
	protoc-c --proto_path=common --c_out=$(@D) $<

$(OBJ)/generated/pprof.pb-c.c $(OBJ)/generated/pprof.pb-c.h &: common/export/pprof.proto
	@mkdir -p $(@D)
	protoc-c --proto_path=common/export --c_out=$(@D) $<

$(OBJ)/generated/%.pb-c.o: $(OBJ)/generated/%.pb-c.c
	$(COMPILE) -c -o $@ $<

$(COMMON): $(call objects,$(COMMON_SOURCES)) $(OBJ)/generated/profile.pb-c.o \
		$(OBJ)/generated/pprof.pb-c.o
	rm -f $@
	$(AR) rcs $@ $^

# The assembler includes this file, unseen by the compiler's own list of dependencies.
$(OBJ)/common/analysis/rules.o: common/analysis/default.rules
