#include "base/error.h"

GQuark hamsift_error_quark(void)
{
    return g_quark_from_static_string("hamsift");
}

bool fail(GError **error, int code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(HAMSIFT_ERROR, code, format, arguments));
    va_end(arguments);
    return false;
}
