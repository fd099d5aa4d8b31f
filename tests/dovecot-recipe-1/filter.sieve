# Replaces the headers that all recipients shared with this recipient's own.
require ["variables", "vnd.dovecot.environment", "vnd.dovecot.filter"];

filter "hamsift" ["filter", "-u", "${env.vnd.dovecot.username}"];
