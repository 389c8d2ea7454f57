names_test_SOURCES := sampler/collector/names.c
names_test_LIBS := -liberty
state_test_SOURCES := sampler/collector/state.c sampler/collector/map.c sampler/collector/sightings.c
identity_test_SOURCES := sampler/collector/identity.c
claim_test_SOURCES := spank/claim.c spank/rebind.c
