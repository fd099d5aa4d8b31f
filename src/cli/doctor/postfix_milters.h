/* Whether a list of Postfix's milters names hamsift, and the service can reach it by that name. */
#pragma once

#include "cli/doctor/doctor.h"
#include "cli/doctor/postconf.h"

typedef struct Inspection {
    Findings *findings;
    const Endpoint *milter;
    const Postconf *postconf;
    const char *queue; /* Postfix's queue folder */
} Inspection;

/* One service of master.cf, and the parameter that lists its milters. */
typedef struct Service {
    const char *name;
    const char *parameter;
    bool is_chrooted;
} Service;

/* Whether `list` names hamsift's milter. If it does, adds findings on how well that works. */
bool postfix_milters_check(const Inspection *inspection, const Service *service, const char *list);

/* How to name the milter in the service's parameter. Free it with g_free. */
char *postfix_milters_naming_fix(const Inspection *inspection, const Service *service);
