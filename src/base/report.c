#include "base/report.h"

#include <stddef.h>

const char *const label_names[] = {[LABEL_HAM] = "ham", [LABEL_SPAM] = "spam", NULL};
