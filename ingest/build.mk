# siteprofd, the server.

PRODUCTS += $(BIN)/siteprofd

$(BIN)/siteprofd: $(call objects,$(call sources_in,ingest)) $(OBJ)/generated/sql.o $(ANALYSIS)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ -lmicrohttpd -lpq $(ANALYSIS_LIBS) -pthread
