#include "senders/sender.h"

Sender *sender_of(Mail *mail, const Policy *policy)
{
    Sender *sender = g_new(Sender, 1);
    sender->addressing = addressing_of(mail, false);
    sender->authentication = authentication_of(mail, sender->addressing.from, policy);
    return sender;
}

void sender_free(Sender *sender)
{
    addressing_clear(&sender->addressing);
    g_free(sender);
}
