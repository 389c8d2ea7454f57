# The pages, which siteprofd serves as they are.

WEB_SOURCES := $(shell find web-static -name '*.html' -o -name '*.css' -o -name '*.js' \
	-o -name '*.svg' -o -name '*.LICENSE')
WEB_FILES := $(patsubst web-static/%,$(SHARE)/web/%,$(WEB_SOURCES))
PRODUCTS += $(WEB_FILES)

$(WEB_FILES): $(SHARE)/web/%: web-static/%
	install -D -m 644 $< $@
