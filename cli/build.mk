# The `siteprof` command.

PRODUCTS += $(BIN)/siteprof
GENERATED += $(OBJ)/generated/pprof.pb-c.h

$(OBJ)/generated/pprof.pb-c.c $(OBJ)/generated/pprof.pb-c.h &: cli/pprof.proto
	@mkdir -p $(@D)
	protoc-c --proto_path=cli --c_out=$(@D) $<

$(OBJ)/generated/pprof.pb-c.o: $(OBJ)/generated/pprof.pb-c.c
	$(COMPILE) -c -o $@ $<

$(BIN)/siteprof: $(call objects,$(wildcard cli/*.c)) $(OBJ)/generated/pprof.pb-c.o $(COMMON)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(COMMON_LIBS) -lz
