names_test_SOURCES := sampler/collector/symbols/names.c
names_test_LIBS := -liberty
state_test_SOURCES := sampler/collector/core/state.c sampler/collector/core/map.c sampler/collector/outside/blocked_samples.c
identity_test_SOURCES := sampler/collector/core/identity.c
claim_test_SOURCES := spank/plugin/claim.c spank/plugin/rebind.c
