/* Tells systemd that the daemon listens, so that `systemctl start` waits for that, or fails. */
#ifndef SITEPROF_INGEST_NOTIFY_H
#define SITEPROF_INGEST_NOTIFY_H

/* Does nothing outside a unit of Type=notify. */
void notify_ready(void);

#endif
