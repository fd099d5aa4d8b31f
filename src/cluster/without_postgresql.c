/* Takes the place of this folder in a build without libpq. */
#include "base/error.h"
#include "cluster/cluster.h"

bool cluster_check(const char *conninfo G_GNUC_UNUSED, GError **error)
{
    return fail(error, EX_CONFIG,
                "cluster.postgresql is set, but this hamsiftd was built without PostgreSQL; "
                "install libpq-dev and build it again");
}

Cluster *cluster_start(Models *models G_GNUC_UNUSED, Metrics *metrics G_GNUC_UNUSED,
                       const char *conninfo G_GNUC_UNUSED)
{
    g_assert_not_reached();
}

void cluster_stop(Cluster *cluster G_GNUC_UNUSED)
{
    g_assert_not_reached();
}
