#include "daemon/milter/milter.h"

#include "daemon/milter/own_hop.h"
#include "daemon/milter/scan_pulse.h"
#include "filter/delivery.h"
#include "filter/scan_log.h"
#include "users/address.h"

#include <errno.h>
#include <libmilter/mfapi.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

enum {
    PACKET_MAX = 1024 * 1024 - 1, /* the default of 64 KB is below Postfix's limit for a header */
    /* With no-reply steps an MTA can be well into a message before we hear of it. */
    IDLE_GRACE = 300 * G_TIME_SPAN_MILLISECOND,
    DRAIN_STEP = 10 * G_TIME_SPAN_MILLISECOND,
};

#define UNUSED_STEPS (SMFIP_NODATA | SMFIP_NOUNKNOWN | SMFIP_NOEOH)
#define SILENT_STEPS                                                                               \
    (SMFIP_NR_CONN | SMFIP_NR_HELO | SMFIP_NR_MAIL | SMFIP_NR_RCPT | SMFIP_NR_HDR | SMFIP_NR_BODY)
#define ACTIONS (SMFIF_ADDHDRS | SMFIF_CHGHDRS | SMFIF_QUARANTINE)

typedef struct Message {
    Envelope envelope;
    Mail *mail;
    bool has_content;         /* the envelope is complete */
    ExemptKey *key;           /* of an exempt message; otherwise NULL */
    int forged[HEADER_COUNT]; /* how many of each of our headers it came with */
    bool is_trial;
    bool is_in_body;
    bool is_awaited; /* by milter_stop */
} Message;

typedef struct Connection {
    unsigned long steps; /* as negotiated */
    OwnHop hop;
    Message *message; /* NULL between messages */
} Connection;

/* libmilter's callbacks take no context of ours. */
static struct {
    Filter *filter;
    GRWLock filter_in_use; /* milter_stop takes it for good */
    atomic_int connections;
    atomic_int messages;
    atomic_bool has_started; /* libmilter has set up what its exit handler tears down */
    atomic_bool is_stopping;
    atomic_bool is_past_grace; /* a busy MTA must not keep us from stopping */
    atomic_bool has_failed;
} server;

/* libmilter starts a thread that waits for HUP, INT and TERM, and then stops without finishing its
 * messages. This takes the place of the C library's function, and parks that thread. */
int sigwait(const sigset_t *set G_GNUC_UNUSED, int *sig G_GNUC_UNUSED)
{
    server.has_started = true;
    for (;;)
        pause();
}

static void end_message(Connection *connection)
{
    Message *message = connection ? g_steal_pointer(&connection->message) : NULL;
    if (!message)
        return;
    g_ptr_array_unref(message->envelope.recipients);
    g_free(message->envelope.login);
    mail_free(message->mail);
    exempt_key_free(message->key);
    server.messages -= message->is_awaited;
    g_free(message);
}

static Connection *connection_of(SMFICTX *context)
{
    Connection *connection = smfi_getpriv(context);
    if (!connection) {
        connection = g_new0(Connection, 1);
        smfi_setpriv(context, connection);
        server.connections++;
    }
    return connection;
}

static Message *message_of(SMFICTX *context)
{
    Connection *connection = connection_of(context);
    if (!connection->message) {
        connection->message = g_new(Message, 1);
        *connection->message = (Message){
            .envelope = {(struct sockaddr *)&connection->hop.client,
                         .recipients = g_ptr_array_new_with_free_func(g_free)},
            .mail = mail_new(),
            .is_awaited = !server.is_past_grace,
        };
        server.messages += connection->message->is_awaited;
        own_hop_feed(&connection->hop, connection->message->mail);
    }
    return connection->message;
}

static sfsistat proceed(SMFICTX *context, unsigned long silent_step)
{
    return connection_of(context)->steps & silent_step ? SMFIS_NOREPLY : SMFIS_CONTINUE;
}

static sfsistat on_negotiate(SMFICTX *context, unsigned long actions, unsigned long steps,
                             unsigned long spare G_GNUC_UNUSED, unsigned long more G_GNUC_UNUSED,
                             unsigned long *want_actions, unsigned long *want_steps,
                             unsigned long *want_spare, unsigned long *want_more)
{
    if (server.is_stopping)
        return SMFIS_REJECT;
    if (server.connections >= MILTER_CONNECTIONS_MAX) {
        g_warning("refused a milter connection: %d are open", MILTER_CONNECTIONS_MAX);
        return SMFIS_REJECT;
    }
    Connection *connection = connection_of(context);
    *want_actions = actions & ACTIONS;
    *want_steps = connection->steps = steps & (UNUSED_STEPS | SILENT_STEPS);
    *want_spare = *want_more = 0;
    return SMFIS_CONTINUE;
}

// NOLINTNEXTLINE(readability-non-const-parameter): libmilter sets the signature
static sfsistat on_connect(SMFICTX *context, char *host, _SOCK_ADDR *client)
{
    Connection *connection = connection_of(context);
    end_message(connection);
    own_hop_set_client(&connection->hop, host, client);
    return proceed(context, SMFIP_NR_CONN);
}

// NOLINTNEXTLINE(readability-non-const-parameter): libmilter sets the signature
static sfsistat on_helo(SMFICTX *context, char *name)
{
    own_hop_set_helo(&connection_of(context)->hop, name);
    return proceed(context, SMFIP_NR_HELO);
}

static sfsistat on_sender(SMFICTX *context, char **arguments G_GNUC_UNUSED)
{
    end_message(connection_of(context));
    const char *login = smfi_getsymval(context, "{auth_authen}");
    message_of(context)->envelope.login = login && *login ? g_strdup(login) : NULL;
    return proceed(context, SMFIP_NR_MAIL);
}

static sfsistat on_recipient(SMFICTX *context, char **arguments)
{
    Envelope *envelope = &message_of(context)->envelope;
    if (envelope->recipients->len == RECIPIENTS_MAX)
        envelope->has_more_recipients = true;
    else if (arguments[0])
        g_ptr_array_add(envelope->recipients,
                        g_strdup(strlen(arguments[0]) <= ADDRESS_MAX ? arguments[0] : ""));
    return proceed(context, SMFIP_NR_RCPT);
}

/* Decides, once, whether the message is exempt. Only then is its key needed. */
static void begin_content(Message *message)
{
    if (message->has_content || !g_rw_lock_reader_trylock(&server.filter_in_use))
        return;
    message->has_content = true;
    g_autoptr(Policy) policy = filter_policy(server.filter);
    message->is_trial = policy_settings(policy)->trial;
    if (delivery_is_exempt(server.filter, &message->envelope))
        message->key = exempt_key_new();
    g_rw_lock_reader_unlock(&server.filter_in_use);
}

static void feed(Message *message, const char *bytes, size_t size)
{
    begin_content(message);
    mail_feed(message->mail, bytes, size);
    if (message->key)
        exempt_key_feed(message->key, bytes, size);
}

static void feed_text(Message *message, const char *text)
{
    feed(message, text, strlen(text));
}

static sfsistat on_header(SMFICTX *context, char *name, char *value)
{
    Message *message = message_of(context);
    int ours = header_index(name, strlen(name));
    if (ours >= 0)
        message->forged[ours]++;
    feed_text(message, name);
    feed_text(message, ": ");
    feed_text(message, value);
    feed_text(message, "\r\n");
    return proceed(context, SMFIP_NR_HDR);
}

static sfsistat on_body(SMFICTX *context, unsigned char *bytes, size_t size)
{
    Message *message = message_of(context);
    if (!message->is_in_body)
        feed_text(message, "\r\n");
    message->is_in_body = true;
    feed(message, (const char *)bytes, size);
    return proceed(context, SMFIP_NR_BODY);
}

/* From the last to the first: Postfix renumbers after each deletion, and Sendmail does not. */
static void remove_forged_headers(SMFICTX *context, const Message *message)
{
    for (int i = header_first_own(message->is_trial); i < HEADER_COUNT; i++)
        for (int copy = message->forged[i]; copy > 0; copy--)
            smfi_chgheader(context, (char *)header_names[i], copy, NULL);
}

static sfsistat carry_out(SMFICTX *context, const Message *message, const Ruling *ruling)
{
    if (ruling->action == ACTION_REJECT) {
        smfi_setreply(context, "550", "5.7.1", "This message looks like spam");
        return SMFIS_REJECT;
    }
    if (ruling->action == ACTION_TEMPFAIL) {
        smfi_setreply(context, "451", "4.7.1", "This message looks like spam; try again later");
        return SMFIS_TEMPFAIL;
    }
    remove_forged_headers(context, message);
    Header headers[HEADER_COUNT];
    size_t count = ruling_headers(ruling, message->is_trial, headers);
    for (size_t i = 0; i < count; i++)
        smfi_addheader(context, (char *)headers[i].name, headers[i].value);
    if (ruling->action == ACTION_QUARANTINE)
        smfi_quarantine(context, "hamsift: spam");
    return SMFIS_CONTINUE;
}

/* Scores the message, and counts and logs the result. */
static Ruling judge(const Message *message, const char *queue_id)
{
    int64_t start = g_get_monotonic_time();
    g_autoptr(GError) error = NULL;
    g_autoptr(GString) grounds = g_string_new("");
    Ruling ruling =
        delivery_rule(server.filter, &message->envelope, message->mail, grounds, &error);
    int64_t microseconds = g_get_monotonic_time() - start;
    metrics_count_message(filter_metrics(server.filter), ruling.verdict, microseconds);
    if (error)
        metrics_count_fault(filter_metrics(server.filter), FAULT_SCAN);
    scan_log_milter(queue_id, message->mail, &ruling, grounds->str, microseconds, error);
    return ruling;
}

static sfsistat on_end(SMFICTX *context)
{
    Message *message = message_of(context);
    begin_content(message);
    if (!g_rw_lock_reader_trylock(&server.filter_in_use))
        return SMFIS_TEMPFAIL;
    const char *queue_id = smfi_getsymval(context, "i");
    if (!queue_id)
        queue_id = "NOQUEUE";
    scan_pulse_begin();
    if (message->envelope.login)
        delivery_learn_correspondents(server.filter, &message->envelope, message->mail);
    sfsistat status = SMFIS_CONTINUE;
    if (message->key) {
        delivery_pass(server.filter, message->key);
        scan_log_exempt(queue_id, message->mail);
        scan_pulse_end();
        g_rw_lock_reader_unlock(&server.filter_in_use);
        remove_forged_headers(context, message);
    } else {
        Ruling ruling = judge(message, queue_id);
        scan_pulse_end();
        g_rw_lock_reader_unlock(&server.filter_in_use);
        status = carry_out(context, message, &ruling);
    }
    end_message(connection_of(context));
    return status;
}

static sfsistat on_abort(SMFICTX *context)
{
    end_message(smfi_getpriv(context));
    return SMFIS_CONTINUE;
}

static sfsistat on_close(SMFICTX *context)
{
    Connection *connection = smfi_getpriv(context);
    if (connection) {
        end_message(connection);
        g_free(connection);
        smfi_setpriv(context, NULL);
        server.connections--;
    }
    return SMFIS_CONTINUE;
}

bool milter_bind(const Endpoint *endpoint, void *context G_GNUC_UNUSED)
{
    struct smfiDesc description = {
        .xxfi_name = PACKAGE_NAME,
        .xxfi_version = SMFI_VERSION,
        .xxfi_flags = SMFIF_ADDHDRS | SMFIF_CHGHDRS,
        .xxfi_negotiate = on_negotiate,
        .xxfi_connect = on_connect,
        .xxfi_helo = on_helo,
        .xxfi_envfrom = on_sender,
        .xxfi_envrcpt = on_recipient,
        .xxfi_header = on_header,
        .xxfi_body = on_body,
        .xxfi_eom = on_end,
        .xxfi_abort = on_abort,
        .xxfi_close = on_close,
    };
    g_autofree char *address = g_strconcat("unix:", endpoint->name, NULL);
    smfi_setmaxdatasize(PACKET_MAX);
    smfi_setbacklog(SOMAXCONN);
    errno = ENAMETOOLONG; /* the one failure for which libmilter sets none */
    return smfi_setconn(address) == MI_SUCCESS && smfi_register(description) == MI_SUCCESS &&
           smfi_opensocket(false) == MI_SUCCESS;
}

static void *serve(void *unused)
{
    smfi_main();
    server.has_failed = true;
    kill(getpid(), SIGTERM);
    return unused;
}

void milter_start(Filter *filter)
{
    server.filter = filter;
    g_rw_lock_init(&server.filter_in_use);
    g_thread_unref(g_thread_new("milter", serve, NULL));
    while (!server.has_started && !server.has_failed)
        g_usleep(G_TIME_SPAN_MILLISECOND);
}

bool milter_stop(void)
{
    server.is_stopping = true;
    int64_t start = g_get_monotonic_time();
    for (bool is_busy = true; is_busy;) {
        int64_t waited = g_get_monotonic_time() - start;
        server.is_past_grace = waited >= IDLE_GRACE;
        is_busy = server.messages > 0 ? waited < MILTER_DRAIN_SECONDS * G_TIME_SPAN_SECOND
                                      : server.connections > 0 && !server.is_past_grace;
        /* Also after the last message, whose final reply libmilter has yet to send. */
        g_usleep(DRAIN_STEP);
    }
    g_rw_lock_writer_lock(&server.filter_in_use);
    return !server.has_failed;
}
