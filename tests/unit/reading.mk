# The keys of the report's schema. Programs that find this file abort when they read any other key
# of a report; see analysis/report/reading.h.

REPORT_KEYS := $(BUILD)/tests/report-keys.json

unit-programs: $(REPORT_KEYS)

# Once it is there, a plain `make` must keep it in step with the programs.
PRODUCTS += $(wildcard $(REPORT_KEYS))

$(REPORT_KEYS): docs/report.schema.json
	@mkdir -p $(@D)
	jq '[.["$$defs"][].properties] | add | map_values(true)' $< >$@
