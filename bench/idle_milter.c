/* The most that a libmilter filter can do in a second: it takes in each message as hamsiftd does,
 * looks at none of it, and adds two headers.
 *
 *   idle_milter unix:PATH */
#include <libmilter/mfapi.h>

#include <glib.h>

static sfsistat on_negotiate(SMFICTX *context G_GNUC_UNUSED, unsigned long actions,
                             unsigned long steps, unsigned long spare G_GNUC_UNUSED,
                             unsigned long more G_GNUC_UNUSED, unsigned long *want_actions,
                             unsigned long *want_steps, unsigned long *want_spare,
                             unsigned long *want_more)
{
    unsigned long unused = SMFIP_NODATA | SMFIP_NOUNKNOWN | SMFIP_NOEOH;
    unsigned long silent = SMFIP_NR_CONN | SMFIP_NR_HELO | SMFIP_NR_MAIL | SMFIP_NR_RCPT |
                           SMFIP_NR_HDR | SMFIP_NR_BODY;
    *want_actions = actions & SMFIF_ADDHDRS;
    *want_steps = steps & (unused | silent);
    *want_spare = *want_more = 0;
    return SMFIS_CONTINUE;
}

static sfsistat on_connect(SMFICTX *context G_GNUC_UNUSED, char *host G_GNUC_UNUSED,
                           _SOCK_ADDR *client G_GNUC_UNUSED)
{
    return SMFIS_NOREPLY;
}

static sfsistat on_address(SMFICTX *context G_GNUC_UNUSED, char **arguments G_GNUC_UNUSED)
{
    return SMFIS_NOREPLY;
}

static sfsistat on_header(SMFICTX *context G_GNUC_UNUSED, char *name G_GNUC_UNUSED,
                          char *value G_GNUC_UNUSED)
{
    return SMFIS_NOREPLY;
}

static sfsistat on_body(SMFICTX *context G_GNUC_UNUSED, unsigned char *bytes G_GNUC_UNUSED,
                        size_t size G_GNUC_UNUSED)
{
    return SMFIS_NOREPLY;
}

static sfsistat on_end(SMFICTX *context)
{
    smfi_addheader(context, "X-Spam-Status", "No");
    smfi_addheader(context, "X-Idle", "unscanned");
    return SMFIS_CONTINUE;
}

/* Without these callbacks libmilter would work too, but at under half the rate. */
int main(int argc, char **argv)
{
    struct smfiDesc description = {
        .xxfi_name = "idle",
        .xxfi_version = SMFI_VERSION,
        .xxfi_flags = SMFIF_ADDHDRS,
        .xxfi_negotiate = on_negotiate,
        .xxfi_connect = on_connect,
        .xxfi_envfrom = on_address,
        .xxfi_envrcpt = on_address,
        .xxfi_header = on_header,
        .xxfi_body = on_body,
        .xxfi_eom = on_end,
    };
    if (argc != 2 || smfi_setconn(argv[1]) != MI_SUCCESS ||
        smfi_register(description) != MI_SUCCESS)
        return 2;
    return smfi_main() != MI_SUCCESS;
}
