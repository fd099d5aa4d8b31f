/* Carries milter connections from TCP to libmilter's unix socket.
 *
 * An MTA holds back a small write until its last one is acknowledged, and the kernel delays that
 * acknowledgement by 40 ms in the hope of a reply to send it with. Only the owner of a connection
 * can prevent that, and libmilter does not hand out its descriptors. */
#pragma once

typedef struct Relay Relay;

/* Takes the listening socket. Past `max_connections`, a new one is closed at once. */
Relay *relay_start(int listener, const char *target, int max_connections);

/* Takes no more connections. Those that are open go on until either end closes. */
void relay_stop(Relay *relay);
