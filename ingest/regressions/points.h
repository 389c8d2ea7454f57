/* The stored points of series: written by a merge, and read for the detector and for reports. */
#ifndef SITEPROF_INGEST_REGRESSIONS_POINTS_H
#define SITEPROF_INGEST_REGRESSIONS_POINTS_H

#include "analysis/compare/point.h"
#include "analysis/report/fields.h"
#include "ingest/db/db.h"

/* An array of the job's points, for write_points.sql; NULL for lack of memory. */
json_t *points_list(int64_t stored_id, const json_t *report);

/* From a row with start_us, seconds, function_keys and function_s. */
struct point points_read(const PGresult *rows, int row);

/* Gives the largest runs their `history`. It rests on the runs of the job's owner alone, so it
 * tells nothing of others to whoever reads the job's output; and of those only on the ones that
 * the asker may read. `scope` holds what access_add_scope() adds. */
int points_add_history(PGconn *db, const struct db_params *scope, json_t *report,
                       struct error *err);

#endif
