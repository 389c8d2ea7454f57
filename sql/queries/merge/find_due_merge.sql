SELECT FROM store.jobs WHERE merge_due <= now() LIMIT 1
