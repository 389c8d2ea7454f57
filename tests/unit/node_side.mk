names_test_SOURCES := sampler/collector/symbols/names.c
names_test_LIBS := -liberty
state_test_SOURCES := sampler/collector/core/state.c sampler/collector/core/map.c sampler/collector/outside/sightings.c
identity_test_SOURCES := sampler/collector/core/identity.c
claim_test_SOURCES := spank/plugin/claim.c spank/plugin/rebind.c
