/* Mail addresses, socket addresses and networks, in the spellings that people use. */
#include "config/endpoint.h"
#include "config/network.h"
#include "users/address.h"

#include <arpa/inet.h>

typedef struct Spelling {
    const char *written;
    const char *normal; /* NULL if it is refused */
} Spelling;

static void test_mail_addresses(void)
{
    static const Spelling cases[] = {
        {"bob", "bob"},
        {"  <Bob@Example.ORG.> ", "bob@example.org"},
        {"\"Bob\"@example.org", "bob@example.org"},
        {"\"b\\\"o b\"@example.org", "b\"o b@example.org"},
        {"\"a@b\"@example.org", "a@b@example.org"},
        {"<@relay.example,@other.example:bob@example.org>", "bob@example.org"},
        {"bob@[IPv6:2001:DB8::1]", "bob@[ipv6:2001:db8::1]"},
        {"JÖRG@BÜCHER.example", "jörg@bücher.example"},
        {"jo\u0308rg@xn--bcher-kva.example", "jörg@bücher.example"},
        {"@Example.org", "@example.org"},
        {"", NULL},
        {"<>", NULL},
        {"bob@", NULL},
        {"bob@.", NULL},
        {"bob\n@example.org", NULL},
        {"j\xf6rg@example.org", NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *normal = address_normalise(cases[i].written);
        g_assert_cmpstr(normal, ==, cases[i].normal);
    }
}

static void test_length_limit(void)
{
    for (size_t length = ADDRESS_MAX; length <= ADDRESS_MAX + 1; length++) {
        g_autofree char *written = g_strnfill(length, 'a');
        g_autofree char *normal = address_normalise(written);
        g_assert_cmpstr(normal, ==, length == ADDRESS_MAX ? written : NULL);
    }
}

static void test_extensions(void)
{
    static const struct {
        const char *local;
        const char *delimiters;
        size_t length;
    } cases[] = {
        {"bob", "+", 3},      {"bob+a+b", "+", 3}, {"bob+", "+", 3},     {"+bob", "+", 4},
        {"bob-a+b", "+-", 3}, {"bob-a+b", "+", 5}, {"bob+lists", "", 9},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        g_assert_cmpuint(address_user_length(cases[i].local, cases[i].delimiters), ==,
                         cases[i].length);
}

static void test_endpoints(void)
{
    static const Spelling cases[] = {
        {"/run/a:b", "unix:/run/a:b"},
        {"UNIX:/run/m", "unix:/run/m"},
        {"local:m", "unix:m"},
        {"inet:8893", "inet:8893@127.0.0.1"},
        {"inet:8893@", "inet:8893@127.0.0.1"},
        {"inet6:8893", "inet6:8893@::1"},
        {"inet:8893@192.0.2.1", "inet:8893@192.0.2.1"},
        {"inet:192.0.2.1:8893", "inet:8893@192.0.2.1"},
        {"inet:[2001:db8::1]:8893", "inet6:8893@2001:db8::1"},
        {"inet:0", NULL},
        {"inet:65536", NULL},
        {"inet:localhost", NULL},
        {"localhost:8893", NULL},
        {"unix:", NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Endpoint endpoint = {0};
        g_autofree char *normal =
            endpoint_parse(cases[i].written, &endpoint, NULL) ? endpoint_format(&endpoint) : NULL;
        g_assert_cmpstr(normal, ==, cases[i].normal);
        g_free(endpoint.name);
    }
}

static bool contains(const Network *network, const char *text)
{
    struct sockaddr_in ipv4 = {.sin_family = AF_INET};
    struct sockaddr_in6 ipv6 = {.sin6_family = AF_INET6};
    if (inet_pton(AF_INET, text, &ipv4.sin_addr) == 1)
        return network_contains(network, (struct sockaddr *)&ipv4);
    g_assert_cmpint(inet_pton(AF_INET6, text, &ipv6.sin6_addr), ==, 1);
    return network_contains(network, (struct sockaddr *)&ipv6);
}

static void test_networks(void)
{
    static const struct {
        const char *network;
        const char *inside;
        const char *outside;
    } cases[] = {
        {"192.0.2.7", "192.0.2.7", "192.0.2.6"},
        {"192.0.2.0/24", "::ffff:192.0.2.255", "192.0.3.0"},
        {"192.0.2.64/27", "192.0.2.95", "192.0.2.96"},
        {"0.0.0.0/0", "203.0.113.1", "2001:db8::1"},
        {"[2001:db8::]/33", "2001:db8:7fff::1", "2001:db8:8000::"},
        {"[::1]", "::1", "::2"},
    };
    Network network;
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_assert_true(network_parse(cases[i].network, &network));
        g_assert_true(contains(&network, cases[i].inside));
        g_assert_false(contains(&network, cases[i].outside));
    }
    static const char *const refused[] = {"", "192.0.2", "192.0.2.0/33", "::/129", "::1/", "host"};
    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++)
        g_assert_false(network_parse(refused[i], &network));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/address/spellings", test_mail_addresses);
    g_test_add_func("/address/length-limit", test_length_limit);
    g_test_add_func("/address/extensions", test_extensions);
    g_test_add_func("/endpoint/spellings", test_endpoints);
    g_test_add_func("/network/edges", test_networks);
    return g_test_run();
}
