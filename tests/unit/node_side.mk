names_test_SOURCES := $(patsubst %,sampler/collector/symbols/%.c,names demangle fortran_names long_names)
names_test_LIBS := -liberty -pthread
state_test_SOURCES := sampler/collector/core/state.c sampler/collector/core/map.c sampler/collector/outside/blocked_samples.c
identity_test_SOURCES := sampler/collector/core/identity.c
claim_test_SOURCES := spank/plugin/claim.c spank/plugin/rebind.c
job_status_test_SOURCES := spank/node/job_status.c
cpu_name_test_SOURCES := sampler/collector/core/cpu_name.c sampler/collector/core/procfs.c
