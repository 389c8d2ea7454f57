-- $1 to $16 the envelope, $17 the body, $18 whether flush_upload.sql will follow
SELECT *
FROM store.take_upload(ROW($1, $2, $3, $4, $5, $6, $7, $8, $9,
                           timestamptz 'epoch' + $10::bigint * interval '1 microsecond',
                           timestamptz 'epoch' + $11::bigint * interval '1 microsecond',
                           $12, $13, $14, $15, $16)::store.envelope,
                       $17, $18)
