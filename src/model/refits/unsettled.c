#include "model/refits/unsettled.h"

struct Unsettled {
    Models *models;
    GHashTable *changed; /* names, to the RefitWhen that each needs */
    bool was_site_reset;
};

Unsettled *unsettled_new(Models *models)
{
    Unsettled *unsettled = g_new(Unsettled, 1);
    *unsettled =
        (Unsettled){models, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL), false};
    return unsettled;
}

void unsettled_free(Unsettled *unsettled)
{
    unsettled_hand_over(unsettled);
    g_hash_table_unref(unsettled->changed);
    g_free(unsettled);
}

void unsettled_note(Unsettled *unsettled, const char *model, RefitWhen when)
{
    g_hash_table_insert(unsettled->changed, g_strdup(model), GINT_TO_POINTER(when));
}

void unsettled_note_reset(Unsettled *unsettled, const char *model)
{
    unsettled_note(unsettled, model, REFIT_IF_DUE);
    unsettled->was_site_reset |= is_site_model(model);
}

int unsettled_refit(Unsettled *unsettled, GError **error)
{
    /* The site's model has the empty name, so it goes first, and the others can build on it. */
    g_autoptr(GList) names =
        g_list_sort(g_hash_table_get_keys(unsettled->changed), (GCompareFunc)g_strcmp0);
    int total = 0;
    for (const GList *name = names; name; name = name->next) {
        RefitWhen when = GPOINTER_TO_INT(g_hash_table_lookup(unsettled->changed, name->data));
        int count = refit_now(unsettled->models, name->data, when, error);
        if (count < 0)
            return -1;
        total += count;
    }
    g_hash_table_remove_all(unsettled->changed);
    return total;
}

void unsettled_hand_over(Unsettled *unsettled)
{
    /* A background refit of the site also looks at every user's model, which would be too much for
     * each change. */
    if (g_hash_table_remove(unsettled->changed, SITE_MODEL))
        refit_now(unsettled->models, SITE_MODEL, REFIT_IF_DUE_AND_QUICK, NULL);
    if (unsettled->was_site_reset)
        refit_in_background(unsettled->models, NULL);
    unsettled->was_site_reset = false;
    GHashTableIter names;
    g_hash_table_iter_init(&names, unsettled->changed);
    for (void *name; g_hash_table_iter_next(&names, &name, NULL);)
        refit_in_background(unsettled->models, name);
    g_hash_table_remove_all(unsettled->changed);
}
