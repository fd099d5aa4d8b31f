#include "cluster/postgres.h"

#include "base/error.h"
#include "base/report.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum { FAREWELL_MS = 500 }; /* for an attempt to connect, when it is time to stop */

struct Postgres {
    PGconn *connection;
    int stop;
};

/* libpq's messages run over several lines, of which the first names the cause. */
static bool fail_with(const char *message, GError **error)
{
    return fail(error, EX_TEMPFAIL, "PostgreSQL: %.*s", (int)strcspn(message, "\n"), message);
}

/* Returns how many of `wanted` and `other` are ready, or -1 when it is time to stop. */
static int await(struct pollfd wanted, int other, int stop, int milliseconds, GError **error)
{
    struct pollfd watched[] = {{stop, POLLIN, 0}, {other, POLLIN, 0}, wanted};
    int ready;
    do
        ready = poll(watched, G_N_ELEMENTS(watched), milliseconds);
    while (ready < 0 && errno == EINTR);
    if (ready >= 0 && !watched[0].revents)
        return ready;
    fail(error, EX_TEMPFAIL, "%s", ready < 0 ? g_strerror(errno) : "the daemon is stopping");
    return -1;
}

/* Even libpq's asynchronous way to connect blocks on DNS, and it never gives up on one host for the
 * next. So the blocking way runs on a thread that can be left behind. */
typedef struct Attempt {
    char *conninfo;
    int done; /* an eventfd */
    _Atomic(PGconn *) connection;
} Attempt;

static void attempt_clear(void *data)
{
    Attempt *attempt = data;
    PQfinish(attempt->connection);
    close(attempt->done);
    g_free(attempt->conninfo);
}

static void *attempt_run(void *data)
{
    Attempt *attempt = data;
    /* What `conninfo` sets overrides the values before it. */
    const char *keys[] = {"connect_timeout", "target_session_attrs", "application_name", "dbname",
                          NULL};
    const char *values[] = {G_STRINGIFY(POSTGRES_CONNECT_SECONDS), "read-write", "hamsiftd",
                            attempt->conninfo, NULL};
    attempt->connection = PQconnectdbParams(keys, values, true);
    eventfd_write(attempt->done, 1);
    g_atomic_rc_box_release_full(attempt, attempt_clear);
    return NULL;
}

static PGconn *dial(const char *conninfo, int stop, GError **error)
{
    int done = eventfd(0, EFD_CLOEXEC);
    if (done < 0) {
        fail_with(g_strerror(errno), error);
        return NULL;
    }
    Attempt *attempt = g_atomic_rc_box_new(Attempt);
    *attempt = (Attempt){g_strdup(conninfo), done, NULL};
    GThread *thread =
        g_thread_try_new("connect", attempt_run, g_atomic_rc_box_acquire(attempt), error);
    PGconn *connection = NULL;
    if (!thread) {
        g_atomic_rc_box_release(attempt);
    } else if (await((struct pollfd){done, POLLIN, 0}, -1, stop, -1, error) < 0) {
        /* The daemon is stopping, and at exit OpenSSL frees memory that a busy attempt may be
         * using, so wait for it. An attempt that takes longer is blocked on the network, and is
         * safe to leave. */
        if (poll(&(struct pollfd){done, POLLIN, 0}, 1, FAREWELL_MS) > 0)
            g_thread_join(thread);
        else
            g_thread_unref(thread);
    } else {
        g_thread_join(thread);
        connection = attempt->connection;
        attempt->connection = NULL;
        if (!connection)
            fail_with(g_strerror(ENOMEM), error);
    }
    g_atomic_rc_box_release_full(attempt, attempt_clear);
    return connection;
}

static void ignore_notice(void *context G_GNUC_UNUSED, const char *message G_GNUC_UNUSED)
{
}

Postgres *postgres_connect(const char *conninfo, int stop, GError **error)
{
    PGconn *connection = dial(conninfo, stop, error);
    if (!connection)
        return NULL;
    g_autoptr(Postgres) postgres = g_new(Postgres, 1);
    *postgres = (Postgres){connection, stop};
    PQsetNoticeProcessor(connection, ignore_notice, NULL);
    if (PQstatus(connection) == CONNECTION_OK && PQsetnonblocking(connection, true) == 0)
        return g_steal_pointer(&postgres);
    fail_with(PQerrorMessage(connection), error);
    return NULL;
}

void postgres_close(Postgres *postgres)
{
    PQfinish(postgres->connection);
    g_free(postgres);
}

int64_t postgres_address(const Postgres *postgres)
{
    static const char *const keys[] = {"host", "hostaddr", "port", "dbname", "options", NULL};
    g_autoptr(GString) text = g_string_new("");
    PQconninfoOption *options = PQconninfo(postgres->connection);
    for (const PQconninfoOption *option = options; option && option->keyword; option++)
        if (option->val && g_strv_contains(keys, option->keyword))
            g_string_append_printf(text, "%s=%s\n", option->keyword, option->val);
    PQconninfoFree(options);
    int64_t address;
    memcpy(&address, digest_of_text(text->str).bytes, sizeof address);
    return address;
}

static bool take_input(Postgres *postgres, GError **error)
{
    return PQconsumeInput(postgres->connection) ||
           fail_with(PQerrorMessage(postgres->connection), error);
}

/* Sends and receives until PQgetResult will not block. */
static bool exchange(Postgres *postgres, GError **error)
{
    for (;;) {
        int unsent = PQflush(postgres->connection);
        if (unsent < 0)
            return fail_with(PQerrorMessage(postgres->connection), error);
        if (!unsent && !PQisBusy(postgres->connection))
            return true;
        struct pollfd socket = {PQsocket(postgres->connection), POLLIN | (unsent ? POLLOUT : 0), 0};
        int ready = await(socket, -1, postgres->stop, POSTGRES_SILENCE_SECONDS * 1000, error);
        if (ready == 0)
            return fail_with("no answer for " G_STRINGIFY(POSTGRES_SILENCE_SECONDS) " s", error);
        if (ready < 0 || !take_input(postgres, error))
            return false;
    }
}

/* The last result of what was sent. It comes only once the transaction has committed. */
static PGresult *collect(Postgres *postgres, bool was_sent, GError **error)
{
    g_autoptr(PGresult) last = NULL;
    if (!was_sent)
        fail_with(PQerrorMessage(postgres->connection), error);
    while (was_sent && exchange(postgres, error)) {
        PGresult *next = PQgetResult(postgres->connection);
        if (!next)
            return g_steal_pointer(&last);
        PQclear(last);
        last = next;
        if (PQresultStatus(last) != PGRES_TUPLES_OK && PQresultStatus(last) != PGRES_COMMAND_OK) {
            fail_with(PQresultErrorMessage(last), error);
            break;
        }
    }
    return NULL;
}

bool postgres_script(Postgres *postgres, const char *script, GError **error)
{
    g_autoptr(PGresult) result =
        collect(postgres, PQsendQuery(postgres->connection, script), error);
    return result != NULL;
}

PGresult *postgres_query(Postgres *postgres, const char *statement, const int64_t *numbers,
                         int count, const char *text, GError **error)
{
    g_autoptr(GPtrArray) values = g_ptr_array_new_with_free_func(g_free);
    for (int i = 0; i < count; i++)
        g_ptr_array_add(values, g_strdup_printf("%" PRId64, numbers[i]));
    if (text)
        g_ptr_array_add(values, g_strdup(text));
    bool was_sent = PQsendQueryParams(postgres->connection, statement, (int)values->len, NULL,
                                      (const char *const *)values->pdata, NULL, NULL, true);
    return collect(postgres, was_sent, error);
}

int64_t postgres_number(const PGresult *result, int row, int column)
{
    int64_t number;
    if (PQgetlength(result, row, column) != sizeof number)
        return -1;
    memcpy(&number, PQgetvalue(result, row, column), sizeof number);
    return GINT64_FROM_BE(number);
}

static bool take_notifications(Postgres *postgres)
{
    bool was_notified = false;
    for (PGnotify *note; (note = PQnotifies(postgres->connection)); was_notified = true)
        PQfreemem(note);
    return was_notified;
}

bool postgres_idle(Postgres *postgres, int bell, int seconds, GError **error)
{
    if (take_notifications(postgres))
        return true;
    struct pollfd socket = {PQsocket(postgres->connection), POLLIN, 0};
    if (await(socket, bell, postgres->stop, seconds * 1000, error) < 0 ||
        !take_input(postgres, error))
        return false;
    take_notifications(postgres);
    return true;
}
