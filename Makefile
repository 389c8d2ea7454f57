# Builds siteprof into build/, which is laid out like an installed prefix.
# Each component describes itself in its own build.mk and adds its products to PRODUCTS.

VERSION := 0.2.0
BUILD ?= build
OBJ := $(BUILD)/obj
BIN := $(BUILD)/bin
LIB := $(BUILD)/lib/siteprof
LIBEXEC := $(BUILD)/libexec/siteprof
SHARE := $(BUILD)/share/siteprof

# SERVER=no builds what compute and login nodes need, and no more.
WITHOUT_SERVER := $(filter no,$(SERVER))

CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes $(if $(CI)$(WERROR),-Werror)
INCLUDES := -I. -isystem $(OBJ)/generated -isystem /usr/include/postgresql
DEFINES := -D_GNU_SOURCE -DSITEPROF_VERSION='"$(VERSION)"'
COMPILE = $(CC) -std=gnu11 -fsigned-char -fPIC -fvisibility=hidden -fstack-protector-strong $(WARNINGS) \
	$(INCLUDES) $(DEFINES) $(CPPFLAGS) $(CFLAGS) $(EXTRA_CFLAGS)
LINK = $(CC) $(CFLAGS) $(LDFLAGS) -Wl,--as-needed,-z,relro,-z,now

# $(call objects,SOURCES)
objects = $(patsubst %.c,$(OBJ)/%.o,$(1))
# $(call sources_in,FOLDERS)
sources_in = $(sort $(shell find $(1) -name '*.c'))

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.PHONY: all clean

# For targets that install packages first, and so must build in a make of their own.
SUBMAKE_FLAGS = --no-print-directory --silent \
	$(if $(filter -j%,$(MAKEFLAGS)),,--jobs=$(shell nproc) --max-load=$(shell nproc))

PRODUCTS :=
TEST_PRODUCTS :=
include common/build.mk analysis/build.mk
include $(filter-out common/build.mk analysis/build.mk tests/build.mk,$(wildcard */build.mk))
include packaging/sandbox/build.mk
include tests/build.mk

ifneq ($(WITHOUT_SERVER),)
SERVER_PATHS := $(shell for package in server sandbox; do packaging/contents list siteprof-$$package; done)
PRODUCTS := $(filter-out $(foreach path,$(SERVER_PATHS),$(BUILD)/$(path) $(BUILD)/$(path)/%),$(PRODUCTS))
endif

all: $(PRODUCTS)

$(OBJ)/%.o: %.c | $(GENERATED)
	@mkdir -p $(@D)
	$(COMPILE) -MD -MP -c -o $@ $<

$(OBJ)/%.a:
	@mkdir -p $(@D)
	rm -f $@
	$(AR) qcs $@ $^

# A build that is older than the release must not go on calling itself by the last one.
$(call objects,$(shell grep -rls --include='*.c' SITEPROF_VERSION analysis cli common ingest)): Makefile

clean:
	@[ ! -d "$(DEMO_DIR)" ] || $(LIBEXEC)/sandbox/sandbox down "$(DEMO_DIR)"
	rm -rf $(BUILD)

-include $(shell find $(OBJ) -name '*.d' 2>/dev/null)
