# Files spam into Junk. With users.readdress, a recipient's own verdict comes as user+spam@.
require ["envelope", "fileinto", "mailbox", "subaddress"];

if anyof (header :is "X-Spam-Flag" "YES", envelope :detail :is "to" "spam") {
    fileinto :create "Junk";
}
