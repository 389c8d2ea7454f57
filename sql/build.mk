# The migrations, functions and queries, as texts in an object file that siteprofd links.

GENERATED += $(OBJ)/generated/sql.h

# The header holds names alone, and a folder's time changes when its names do.
$(OBJ)/generated/sql.h: sql/embed.sh sql/queries $(wildcard sql/queries/*)
	@mkdir -p $(@D)
	@sql/embed.sh header >$@

$(OBJ)/generated/sql.c: $(shell find sql)
	@mkdir -p $(@D)
	@sql/embed.sh source >$@

$(OBJ)/generated/sql.o: $(OBJ)/generated/sql.c $(OBJ)/generated/sql.h
	$(COMPILE) -c -o $@ $<
