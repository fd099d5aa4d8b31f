# Runs when a message enters or leaves Junk. Deleting spam does not make it good mail.
require ["copy", "environment", "imapsieve", "variables", "vnd.dovecot.environment",
         "vnd.dovecot.pipe"];

if environment :is "imap.mailbox" "Junk" {
    pipe :copy "hamsift" ["spam", "-u", "${env.vnd.dovecot.username}"];
} elsif not environment :matches "imap.mailbox"
        ["Trash", "Trash.*", "Trash/*", "Deleted Items", "Deleted Messages", "Junk.*", "Junk/*"] {
    pipe :copy "hamsift" ["ham", "-u", "${env.vnd.dovecot.username}"];
}
