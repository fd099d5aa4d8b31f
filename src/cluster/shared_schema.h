/* The tables and functions in PostgreSQL. Private to this folder. */
#pragma once

/* An SQL expression that is 1 for sound tables. A restore creates the five unique indexes after it
 * has loaded the rows, and until then this is 0. It is more if a dump was loaded on top of tables
 * of version 1, which do not refuse that. */
#define SHARED_COPIES                                                                              \
    "(SELECT count(*) FROM hamsift_cluster WHERE 5 <= (SELECT count(*) FROM pg_index"              \
    "  WHERE indisunique AND indrelid IN (to_regclass('hamsift_ledger'),"                          \
    "    to_regclass('hamsift_origins'), to_regclass('hamsift_eras'),"                             \
    "    to_regclass('hamsift_members'))))"

#define SHARED_VERSION 2

/* A script that creates or upgrades the tables in one transaction, unless another host is first. */
extern const char shared_schema[];
