/* Plays the MTA, with one connection for each message, and prints the rate and latencies as JSON.
 *
 *   load SOCKET CLIENTS PASSES USERS RECIPIENTS PATH...
 *
 * Message i goes to RECIPIENTS addresses from user<i % USERS>@example.org on. */
#include "base/channel.h"
#include "base/mail_files.h"

#include <arpa/inet.h>
#include <err.h>
#include <libmilter/mfdef.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { BODY_CHUNK = 65535, ALL_ACTIONS = 0x1ff, REPLY_MAX = 64 * 1024 };

/* All but SMFIP_HDR_LEADSPC, so that one spelling of a header serves every milter. */
#define OFFERED_STEPS (SMFI_CURR_PROT & ~SMFIP_HDR_LEADSPC)

typedef struct Message {
    GPtrArray *fields; /* GString: the name, a NUL and the value */
    GString *body;
} Message;

typedef struct Load {
    const char *socket;
    GArray *messages;
    size_t total;
    size_t users;
    size_t recipients;
    int64_t *latencies;
    atomic_size_t next;
    atomic_size_t flagged;
} Load;

typedef struct Link {
    FILE *in;
    FILE *out;
    uint32_t steps;
    char reply[REPLY_MAX];
} Link;

static void send_packet(Link *link, char command, const void *data, size_t size)
{
    uint32_t length = htonl((uint32_t)size + 1);
    fwrite(&length, sizeof length, 1, link->out);
    fputc(command, link->out);
    fwrite(data, 1, size, link->out);
}

static char receive_packet(Link *link)
{
    uint32_t length = 0;
    fflush(link->out);
    if (fread(&length, sizeof length, 1, link->in) != 1 || ntohl(length) >= REPLY_MAX ||
        fread(link->reply, ntohl(length), 1, link->in) != 1)
        errx(1, "the milter hung up");
    link->reply[ntohl(length)] = '\0';
    return link->reply[0];
}

static void step(Link *link, char command, uint32_t unwanted, uint32_t unanswered, const void *data,
                 size_t size)
{
    if (link->steps & unwanted)
        return;
    send_packet(link, command, data, size);
    if (!(link->steps & unanswered) && receive_packet(link) != SMFIR_CONTINUE)
        errx(1, "the milter answered step %c with %c", command, link->reply[0]);
}

static void open_link(Link *link, const char *socket)
{
    int fd = channel_dial(socket);
    if (fd < 0)
        err(1, "%s", socket);
    link->in = fdopen(fd, "r");
    link->out = fdopen(dup(fd), "w");
    if (!link->in || !link->out)
        err(1, "%s", socket);
    uint32_t offer[] = {htonl(SMFI_PROT_VERSION), htonl(ALL_ACTIONS), htonl(OFFERED_STEPS)};
    send_packet(link, SMFIC_OPTNEG, offer, sizeof offer);
    receive_packet(link);
    memcpy(offer, link->reply + 1, sizeof offer);
    link->steps = ntohl(offer[2]);
}

static void send_envelope(Link *link, const Load *load, size_t number)
{
    static const char client[] = "client.example.net\0"
                                 "4\0\x19"
                                 "192.0.2.1";
    static const char helo[] = "client.example.net";
    static const char sender[] = "<sender@example.net>";
    step(link, SMFIC_CONNECT, SMFIP_NOCONNECT, SMFIP_NR_CONN, client, sizeof client);
    step(link, SMFIC_HELO, SMFIP_NOHELO, SMFIP_NR_HELO, helo, sizeof helo);
    step(link, SMFIC_MAIL, SMFIP_NOMAIL, SMFIP_NR_MAIL, sender, sizeof sender);
    for (size_t i = 0; i < load->recipients; i++) {
        g_autofree char *to = g_strdup_printf("<user%zu@example.org>", (number + i) % load->users);
        step(link, SMFIC_RCPT, SMFIP_NORCPT, SMFIP_NR_RCPT, to, strlen(to) + 1);
    }
    step(link, SMFIC_DATA, SMFIP_NODATA, SMFIP_NR_DATA, "", 0);
}

static void send_content(Link *link, const Message *message)
{
    for (guint i = 0; i < message->fields->len; i++) {
        const GString *field = message->fields->pdata[i];
        step(link, SMFIC_HEADER, SMFIP_NOHDRS, SMFIP_NR_HDR, field->str, field->len + 1);
    }
    step(link, SMFIC_EOH, SMFIP_NOEOH, SMFIP_NR_EOH, "", 0);
    for (size_t at = 0; at < message->body->len; at += BODY_CHUNK)
        step(link, SMFIC_BODY, SMFIP_NOBODY, SMFIP_NR_BODY, message->body->str + at,
             MIN(BODY_CHUNK, message->body->len - at));
    send_packet(link, SMFIC_BODYEOB, "", 0);
}

static void *run_client(void *data)
{
    Load *load = data;
    g_autofree Link *link = g_new(Link, 1);
    for (size_t number; (number = load->next++) < load->total;) {
        int64_t start = g_get_monotonic_time();
        open_link(link, load->socket);
        send_envelope(link, load, number);
        send_content(link, &g_array_index(load->messages, Message, number % load->messages->len));
        while (!strchr("acdrty", receive_packet(link)))
            load->flagged += g_str_equal(link->reply, "hX-Spam-Flag");
        send_packet(link, SMFIC_QUIT, "", 0);
        fclose(link->out);
        fclose(link->in);
        load->latencies[number] = g_get_monotonic_time() - start;
    }
    return NULL;
}

/* Returns false at the line that ends the header. */
static bool add_header_line(Message *message, const char *line)
{
    const char *colon = strchr(line, ':');
    if ((*line == ' ' || *line == '\t') && message->fields->len > 0) {
        g_string_append_printf(message->fields->pdata[message->fields->len - 1], "\n%s", line);
    } else if (colon) {
        GString *field = g_string_new_len(line, colon - line);
        g_string_append_c(field, '\0');
        g_ptr_array_add(message->fields, g_string_append(field, colon + 1 + (colon[1] == ' ')));
    } else {
        return false;
    }
    return true;
}

static bool add_message(void *messages, const char *name G_GNUC_UNUSED, const char *bytes,
                        size_t size)
{
    g_autofree char *text = g_strndup(bytes, size);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    Message message = {g_ptr_array_new(), g_string_new("")};
    bool is_in_header = true;
    for (char **line = lines + g_str_has_prefix(text, "From "); *line; line++) {
        (*line)[strcspn(*line, "\r")] = '\0';
        if (is_in_header)
            is_in_header = add_header_line(&message, *line);
        else
            g_string_append_printf(message.body, "%s\r\n", *line);
    }
    g_array_append_val(messages, message);
    return true;
}

static void give_up(void *context G_GNUC_UNUSED, const GError *error)
{
    errx(1, "%s", error->message);
}

static int compare(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

static size_t positive(const char *text)
{
    guint64 number;
    if (!g_ascii_string_to_unsigned(text, 10, 1, 1000000, &number, NULL))
        errx(2, "%s is not a number from 1 to 1000000", text);
    return number;
}

int main(int argc, char **argv)
{
    if (argc < 7)
        errx(2, "usage: load SOCKET CLIENTS PASSES USERS RECIPIENTS PATH...");
    static Load load;
    load.socket = argv[1];
    load.messages = g_array_new(FALSE, FALSE, sizeof(Message));
    for (int i = 6; i < argc; i++)
        mail_files_walk(argv[i], &(MailFileVisitor){add_message, give_up, load.messages, NULL});
    load.total = load.messages->len * positive(argv[3]);
    load.users = positive(argv[4]);
    load.recipients = positive(argv[5]);
    if (load.total == 0)
        errx(2, "there are no messages");
    load.latencies = g_new(int64_t, load.total);

    g_autoptr(GPtrArray) clients = g_ptr_array_new();
    int64_t start = g_get_monotonic_time();
    for (size_t i = positive(argv[2]); i > 0; i--)
        g_ptr_array_add(clients, g_thread_new("client", run_client, &load));
    for (guint i = 0; i < clients->len; i++)
        g_thread_join(clients->pdata[i]);
    double seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
    qsort(load.latencies, load.total, sizeof *load.latencies, compare);
    size_t median = load.total / 2;
    size_t tail = load.total * 99 / 100;
    printf("{\"rate\": %f, \"median\": %f, \"p99\": %f, \"flagged\": %zu}\n",
           (double)load.total / seconds, (double)load.latencies[median] / 1000,
           (double)load.latencies[tail] / 1000, (size_t)load.flagged);
    return 0;
}
