# The migrations and queries, as texts in an object file that siteprofd links.

SQL_FILES := $(sort $(wildcard sql/migrations/* sql/queries/*/*.sql))
GENERATED += $(OBJ)/generated/sql.h

# The header holds names alone, and a folder's time changes when its names do.
$(OBJ)/generated/sql.h: sql/embed.sh $(wildcard sql/queries/*)
	@mkdir -p $(@D)
	@sql/embed.sh header $(SQL_FILES) >$@

$(OBJ)/generated/sql.c: $(OBJ)/generated/sql.h sql/migrations $(SQL_FILES) \
		$(wildcard sql/migrations/*/*.sql)
	@mkdir -p $(@D)
	@sql/embed.sh source $(SQL_FILES) >$@

$(OBJ)/generated/sql.o: $(OBJ)/generated/sql.c $(OBJ)/generated/sql.h
	$(COMPILE) -c -o $@ $<
