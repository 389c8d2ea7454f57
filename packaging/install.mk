# What a site installs beside the programs, and the ways to install it all. See docs/install.md.

PREFIX ?= /usr/local
INSTALL_ROOT = $(if $(filter /%,$(firstword $(DESTDIR)$(PREFIX))),,$(CURDIR)/)$(DESTDIR)$(PREFIX)

.PHONY: install uninstall deb rpm trial-packages trial-readme trial-cluster trial-aarch64 trial-gpu

# $(call copy,SOURCE,PATH_IN_PREFIX[,MODE])
define copy_rule
PRODUCTS += $(BUILD)/$(2)
$(BUILD)/$(2): $(1)
	install -D -m $(or $(3),644) $$< $$@
endef
copy = $(eval $(call copy_rule,$(1),$(2),$(3)))

$(call copy,packaging/siteprof.conf,share/siteprof/siteprof.conf)
$(call copy,packaging/site/plugstack.conf,share/siteprof/plugstack.conf)
$(call copy,packaging/site/nginx.conf,share/siteprof/nginx.conf)
$(call copy,packaging/site/nginx-sub-path.conf,share/siteprof/nginx-sub-path.conf)
$(call copy,packaging/site/sysusers.conf,lib/sysusers.d/siteprof.conf)
$(call copy,packaging/site/tmpfiles.conf,lib/tmpfiles.d/siteprof.conf)
$(call copy,packaging/refuse-if-in-use,libexec/siteprof/refuse-if-in-use,755)
$(foreach unit,siteprof-flush.service siteprof-flush.timer,\
	$(call copy,packaging/site/$(unit),lib/systemd/system/$(unit)))
$(foreach program,siteprof siteprofd,\
	$(call copy,packaging/manual/completion.bash,share/bash-completion/completions/$(program)))
$(foreach file,heat.c job.sh,$(call copy,packaging/demo/$(file),share/doc/siteprof/examples/$(file)))
$(foreach page,$(shell find docs -type f),$(call copy,$(page),$(page:docs/%=share/doc/siteprof/%)))

# The server runs Slurm's commands, and systemd's own PATH lacks those of a SLURM_PREFIX.
SYSTEMD_PATH := /usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin
PRODUCTS += $(BUILD)/lib/systemd/system/siteprofd.service
$(BUILD)/lib/systemd/system/siteprofd.service: packaging/site/siteprofd.service $(OBJ)/slurm.choice
	install -D -m 644 $< $@
	$(if $(SLURM_PREFIX),sed -i '/^User=/a Environment="PATH=$(abspath $(SLURM_PREFIX))/bin:$(SYSTEMD_PATH)"' $@)

# The last page stands for all.
PRODUCTS += $(BUILD)/share/man/man5/siteprof.conf.5
$(BUILD)/share/man/man5/siteprof.conf.5: $(BIN)/siteprof $(if $(WITHOUT_SERVER),,$(BIN)/siteprofd) \
		$(wildcard packaging/manual/*) packaging/siteprof.conf
	packaging/manual/make-pages $(BUILD) $(VERSION)

install: all
	packaging/contents install $(BUILD) "$(INSTALL_ROOT)"

uninstall:
	packaging/refuse-if-in-use "$$(readlink -m "$(INSTALL_ROOT)")"
	packaging/contents remove "$(INSTALL_ROOT)"

deb:
	@$(call install_packages,$(if $(SLURM_PREFIX)$(SLURM_INCLUDEDIR),,build) deb)
	@$(MAKE) $(SUBMAKE_FLAGS) all
	@packaging/make-deb $(BUILD) $(VERSION)

# Of the last commit, against the Slurm in /usr.
rpm: $(LIBEXEC)/siteprof-node
	mkdir -p $(BUILD)/rpm/SOURCES
	git archive --prefix=siteprof/ --output=$(BUILD)/rpm/SOURCES/siteprof.tar HEAD
	rpmbuild -bb $(RPMBUILD_FLAGS) --define '_topdir $(abspath $(BUILD))/rpm' \
		--define 'siteprof_version $(VERSION)' --define "slurm_release $$($< slurm-release)" \
		packaging/siteprof.spec

# Not under build/, where `make clean` would not take the same care in deleting a root.
TRIAL_DIR ?= /var/tmp/siteprof-trial

trial-packages: deb
	@$(call install_packages,mpi trial)
	@$(MAKE) $(SUBMAKE_FLAGS) $(BUILD)/demo/heat
	packaging/trial/run packages "$(TRIAL_DIR)" $(BUILD)

trial-readme:
	@$(call install_packages,node trial)
	packaging/trial/run readme "$(TRIAL_DIR)" "$(ONLY)"

trial-cluster:
	@$(call install_packages,trial trial-cluster)
	packaging/trial/cluster/run "$(TRIAL_DIR)"

trial-gpu: all
	SITEPROF_BUILD=$(BUILD) bats packaging/trial/gpu

trial-aarch64:
	@$(call install_packages,build trial-aarch64)
	packaging/trial/aarch64/run "$(TRIAL_DIR)"
