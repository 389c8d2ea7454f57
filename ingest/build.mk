# siteprofd, the server.

PRODUCTS += $(BIN)/siteprofd

$(BIN)/siteprofd: $(call objects,$(wildcard ingest/*.c)) $(OBJ)/generated/sql.o $(COMMON)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ -lmicrohttpd -lpq $(COMMON_LIBS) -pthread
