/* Bounds what each model's reports may have the daemon write. For the writer's thread.
 * Private to model/. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct WriteRation WriteRation;

WriteRation *write_ration_new(void);
void write_ration_free(WriteRation *ration);

/* Fails with EX_TEMPFAIL while the model has used up `megabytes`. They come back at an even rate,
 * all of them in six hours. */
bool write_ration_admit(WriteRation *ration, const char *model, int megabytes, GError **error);

/* Charges a model that has been admitted lately. What an admin has written for any other is free.
 */
void write_ration_charge(WriteRation *ration, const char *model, int megabytes, int64_t bytes);

/* Forgets the models that have their whole ration back. */
void write_ration_tidy(WriteRation *ration);
