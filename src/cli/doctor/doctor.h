/* The checks of `hamsift doctor`. `milter` is where the daemon says that it listens. */
#pragma once

#include "cli/doctor/findings.h"
#include "config/endpoint.h"

/* Passes a test message through the socket. */
void doctor_check_milter(Findings *findings, const Endpoint *milter);

/* These return false, and find nothing, if that mail server is not set up on this host. */
bool doctor_check_postfix(Findings *findings, const Endpoint *milter);
bool doctor_check_sendmail(Findings *findings, const Endpoint *milter);
