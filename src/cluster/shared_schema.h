/* The tables and functions in PostgreSQL. Private to this folder. */
#pragma once

#define SHARED_VERSION 2

/* Creates them in one transaction, unless they are there or another host is first. */
extern const char shared_schema[];
