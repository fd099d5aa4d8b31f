/* A changed copy of Dovecot's configuration in a temporary folder, for Dovecot's tools to read
 * while the real one stays as it is. Private to this folder. */
#pragma once

#include <glib.h>

typedef struct TrialConfig TrialConfig;

/* Copies the folder of `main_file`, as links. That file gets `main_text`, and `left_out`, a path
 * from that folder, is missing. */
TrialConfig *trial_config_new(const char *main_file, const char *main_text, const char *left_out,
                              GError **error);

/* Removes the copy. */
void trial_config_free(TrialConfig *config);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TrialConfig, trial_config_free)

/* Of the copy's main file. */
const char *trial_config_path(const TrialConfig *config);

/* Has the error, if there is one, name the real files and not the copies. */
void trial_config_reword(const TrialConfig *config, GError **error);
