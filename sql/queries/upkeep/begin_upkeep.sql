-- Uploads queue behind the locks that follow, so upkeep gives way soon and is tried again.
SET LOCAL lock_timeout = '800 ms';
SET LOCAL enable_seqscan = on;
SET LOCAL plan_cache_mode = auto;
