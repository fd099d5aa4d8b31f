/* Locking for the length of a block. */
#pragma once

#include <glib.h>

/* Locks `mutex` until the end of the enclosing block. Without the attribute, clang warns
 * that the locker is unused. */
#define HOLD(mutex) G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(mutex)
