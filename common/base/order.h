/* Comparing numbers, for sorting. */
#ifndef SITEPROF_COMMON_BASE_ORDER_H
#define SITEPROF_COMMON_BASE_ORDER_H

/* -1, 0 or 1. Chain them with ?: to sort by several keys. */
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

#endif
