#include "cli/sync/sync_summary.h"

#include "base/channel.h"
#include "cli/output.h"

static const struct {
    const char *field;
    const char *phrase;
} lessons[LESSON_NONE] = {
    [LESSON_HAM] = {"ham", "learned as ham"},
    [LESSON_SPAM] = {"spam", "learned as spam"},
    [LESSON_SENT] = {"sent", "read for correspondents"},
    [LESSON_TAKEN_BACK] = {"taken_back", "taken back"},
};

static size_t count_opened(const Folder *folder)
{
    size_t opened = 0;
    for (Lesson lesson = 0; lesson < LESSON_COUNT; lesson++)
        opened += folder->lessons[lesson];
    return opened;
}

static void say_as_json(const Invocation *invocation, const char *model, const Folder *folder)
{
    g_autoptr(json_t) line =
        json_pack("{s:s, s:s, s:s, s:b, s:I, s:I}", "user", model, "folder", folder->name, "role",
                  folder_role_names[folder->role], "dry_run", invocation->dry_run, "messages",
                  (json_int_t)folder->messages, "opened", (json_int_t)count_opened(folder));
    for (Lesson lesson = 0; lesson < LESSON_NONE; lesson++)
        json_object_set_new(line, lessons[lesson].field,
                            json_integer((json_int_t)folder->lessons[lesson]));
    say_json(line);
}

/* Returns whether it printed a line. Only a dry run lists the folders that taught nothing. */
static bool say_as_text(const Invocation *invocation, const char *model, const Folder *folder)
{
    g_autoptr(GString) taught = g_string_new("");
    for (Lesson lesson = 0; lesson < LESSON_NONE; lesson++)
        if (folder->lessons[lesson] > 0)
            g_string_append_printf(taught, ", %zu %s%s", folder->lessons[lesson],
                                   invocation->dry_run ? "would be " : "", lessons[lesson].phrase);
    if (taught->len == 0 && !invocation->dry_run)
        return false;
    say("%s: %s (%s): %zu message%s%s", model, folder->name, folder_role_names[folder->role],
        folder->messages, plural((json_int_t)folder->messages),
        taught->len > 0 ? taught->str : ", nothing to learn");
    return true;
}

void sync_summary_say(const Invocation *invocation, const char *model, Listing *listing,
                      bool had_problems)
{
    const GPtrArray *folders = listing_folders(listing);
    bool has_said = invocation->json;
    for (guint i = 0; i < folders->len; i++) {
        if (invocation->json)
            say_as_json(invocation, model, folders->pdata[i]);
        else
            has_said |= say_as_text(invocation, model, folders->pdata[i]);
    }
    if (!has_said && !had_problems)
        say("%s: nothing new to learn", model);
}
