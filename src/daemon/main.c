#include "base/error.h"
#include "base/printable.h"
#include "cluster/cluster.h"
#include "daemon/control/control.h"
#include "daemon/log.h"
#include "daemon/milter/milter.h"
#include "daemon/milter/relay.h"
#include "daemon/milter/scan_pulse.h"
#include "daemon/sockets.h"
#include "model/refits/refit_scheduler.h"

#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

/* Left to itself, the C library keeps eight heaps for each core and up to 64 MB free in each,
 * and gives each thread 8 MB of stack. */
static void bound_free_memory(void)
{
    enum { HEAP_SLACK = 8 * 1024 * 1024, STACK_BYTES = 2 * 1024 * 1024 };
    mallopt(M_ARENA_MAX, (int)MAX(2, g_get_num_processors()));
    mallopt(M_MMAP_THRESHOLD, HEAP_SLACK);
    mallopt(M_TRIM_THRESHOLD, HEAP_SLACK);
    mallopt(M_MXFAST, 0); /* or each large allocation stops to merge the small free blocks */
    pthread_attr_t threads;
    pthread_attr_init(&threads);
    pthread_attr_setstacksize(&threads, STACK_BYTES);
    pthread_setattr_default_np(&threads);
    pthread_attr_destroy(&threads);
}

/* Blocks the signals that `supervise` takes, here and in every thread to come. */
static sigset_t prepare_process(void)
{
    umask(S_IRWXG | S_IRWXO);
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN); /* a limit on file size is then one more full disk */
    struct rlimit files;            /* out of descriptors, libmilter's accept loop spins */
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGHUP);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    return signals;
}

/* Returns when the daemon is told to stop. */
static void supervise(Filter *filter, const sigset_t *signals)
{
    uint64_t watchdog = 0;
    bool is_watched = sd_watchdog_enabled(0, &watchdog) > 0;
    struct timespec beat = {(time_t)(watchdog / 3 / G_USEC_PER_SEC),
                            (long)(watchdog / 3 % G_USEC_PER_SEC) * 1000};
    sd_notify(0, "READY=1");
    for (;;) {
        int signal = sigtimedwait(signals, NULL, is_watched ? &beat : NULL);
        if (signal == SIGINT || signal == SIGTERM)
            break;
        if (signal == SIGHUP) {
            sd_notify(0, "RELOADING=1");
            filter_reload(filter, NULL);
            sd_notify(0, "READY=1");
        }
        if (is_watched && scan_pulse_beats(filter))
            sd_notify(0, "WATCHDOG=1");
    }
    sd_notify(0, "STOPPING=1");
}

static bool serve(const char *config_path, Policy *policy, const Account *account, GError **error)
{
    const Settings *settings = policy_settings(policy);
    bound_free_memory();
    sigset_t signals = prepare_process();
    account_make_folder(account, settings->database);
    Sockets sockets;
    if (!sockets_open(&sockets, settings, account, error))
        return false;
    Filter *filter = NULL;
    if (account_enter(settings, account, error)) {
        log_stop_waiting();
        filter = filter_start(config_path, policy, error);
    }
    if (!filter) {
        sockets_withdraw(&sockets);
        return false;
    }
    Cluster *cluster =
        settings->postgresql
            ? cluster_start(filter_models(filter), filter_metrics(filter), settings->postgresql)
            : NULL;
    Control *control = control_start(filter, sockets.control);
    milter_start(filter);
    Relay *relay = sockets.tcp < 0
                       ? NULL
                       : relay_start(sockets.tcp, sockets.milter_path, MILTER_CONNECTIONS_MAX);
    g_message("version " PACKAGE_VERSION " is ready: milter on %s, control on %s",
              settings->milter.address, settings->control.address);
    supervise(filter, &signals);

    g_clear_pointer(&relay, relay_stop);
    sockets_withdraw(&sockets);
    refit_interrupt_all(filter_models(filter));
    bool has_served = milter_stop();
    control_stop(control);
    g_clear_pointer(&cluster, cluster_stop);
    filter_stop(filter);
    g_message("stopped");
    return has_served || fail(error, EX_OSERR, "libmilter stopped serving");
}

static bool run(const char *config_path, bool only_checks, GError **error)
{
    g_autoptr(Policy) policy = policy_load(config_path, error);
    if (!policy)
        return false;
    Account account;
    const char *conninfo = policy_settings(policy)->postgresql;
    if (!account_find(policy_settings(policy), &account, error) ||
        (conninfo && !cluster_check(conninfo, error))) {
        g_prefix_error(error, "%s: ", config_path);
        return false;
    }
    if (!only_checks)
        return serve(config_path, policy, &account, error);
    const GPtrArray *warnings = policy_warnings(policy);
    for (guint i = 0; i < warnings->len; i++)
        g_warning("%s", (const char *)warnings->pdata[i]);
    puts("configuration OK");
    return true;
}

int main(int argc, char **argv)
{
    g_autofree char *config_path = NULL;
    gboolean only_checks = FALSE;
    gboolean shows_version = FALSE;
    const GOptionEntry options[] = {
        {"config", 'c', 0, G_OPTION_ARG_FILENAME, &config_path,
         "Read FILE in place of " CONFIG_PATH_DEFAULT, "FILE"},
        {"check", 'n', 0, G_OPTION_ARG_NONE, &only_checks, "Check the configuration and exit",
         NULL},
        {"version", 'V', 0, G_OPTION_ARG_NONE, &shows_version, "Show the version", NULL},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(context, "The hamsift spam filter's daemon. See hamsiftd(8).");
    g_option_context_add_main_entries(context, options, NULL);
    g_set_print_handler(print_as_is);
    log_start();

    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse(context, &argc, &argv, &error))
        error->code = EX_USAGE;
    else if (argc > 1)
        fail(&error, EX_USAGE, "unexpected argument \"%s\"; see hamsiftd --help", argv[1]);
    else if (shows_version)
        puts("hamsiftd " PACKAGE_VERSION);
    else
        run(config_path ? config_path : CONFIG_PATH_DEFAULT, only_checks, &error);
    log_finish();
    if (!error)
        return EX_OK;
    g_autofree char *message = printable(error->message);
    (void)fprintf(stderr, "hamsiftd: %s\n", message);
    return error->code;
}
