-- $1 to $17 the envelope, $18 the body, $19 whether flush_upload.sql will follow
SELECT *
FROM store.take_upload(ROW($1, $2, $3, $4, $5, $6, $7, $8, $9,
                           timestamptz 'epoch' + $10::bigint * interval '1 microsecond',
                           timestamptz 'epoch' + $11::bigint * interval '1 microsecond',
                           $12, $13, $14, $15, $16, $17)::store.envelope,
                       $18, $19)
