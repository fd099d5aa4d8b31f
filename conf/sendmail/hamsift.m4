dnl Add to /etc/mail/sendmail.mc, before the MAILER lines, then run: sendmailconfig
dnl While hamsiftd is down, mail is delivered untagged. With F=T added it waits instead.
INPUT_MAIL_FILTER(`hamsift', `S=unix:/var/spool/postfix/hamsift/milter.sock, T=S:30s;R:30s')dnl
