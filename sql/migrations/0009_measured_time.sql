-- Overhead is a share of the CPU time of the jobs that measured it, so the totals keep that time.
ALTER TABLE store.totals ADD COLUMN IF NOT EXISTS measured_ms double precision NOT NULL DEFAULT 0;

UPDATE store.totals AS t
SET measured_ms = measured.cpu_ms
FROM (SELECT target.owner_id, span, period, sum(cpu_ms) AS cpu_ms
      FROM store.facts AS f
      JOIN store.owners AS o USING (owner_id)
      CROSS JOIN LATERAL (
          VALUES (f.owner_id, 'day'::store.span, filed_on),
                 (f.owner_id, 'month', date_trunc('month', filed_on::timestamp)::date),
                 (f.owner_id, 'ever', '-infinity'),
                 (o.place_id, 'day', filed_on)
      ) AS target (owner_id, span, period)
      WHERE overhead_ms > 0
      GROUP BY target.owner_id, span, period) AS measured
WHERE (t.owner_id, t.span, t.period) = (measured.owner_id, measured.span, measured.period);

-- An MPI call holds the cores of its rank's other threads too, as the totals have it. The jobs whose
-- calls fall short of their time in MPI are counted anew.
UPDATE store.jobs
SET rollup_due = true
WHERE stored_id IN (SELECT stored_id
                    FROM store.facts
                    WHERE mpi_ms > 0
                      AND 0.99 * mpi_ms > (SELECT sum(amount)
                                           FROM unnest(amounts[starts[5] : starts[6] - 1]) AS amount));
