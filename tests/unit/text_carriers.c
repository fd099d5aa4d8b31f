/* Text and links are found in whatever carries them to the reader. */
#include "text_support.h"

static const TextCase tags[] = {
    {"alt", SPAN("<img src=a.png alt='Ripe pl&#117;ms'><map><area alt=figs></map>"),
     "ripe plums figs"},
    {"alt-inside-a-word", SPAN("pl<img alt=figs>ums"), "plums figs -pl"},
    {"alt-in-a-cell-without-font", SPAN("<div style='font-size:0'><img alt=plums></div>"), "plums"},
    {"alt-of-no-image", SPAN("<p alt=plums value=figs>pears"), "pears -plums -figs"},
    {"buttons", SPAN("<INPUT TYPE=Button VALUE=plums><input type=image alt=figs><button>pears"),
     "plums figs pears"},
    {"fields", SPAN("<input value=plums><input type=password placeholder=figs value=pears>"),
     "plums figs -pears"},
    {"unshown-values", SPAN("<input type=hidden value=plums><input type=radio value=figs>"),
     "-plums -figs"},
    {"refresh", SPAN("<META CONTENT=\"3 ; Url = 'http://a.example/x'\" HTTP-EQUIV=Refresh>"),
     "url:a.example"},
    {"bare-refresh", SPAN("<meta http-equiv=&#114;efresh content='0,https&#58;//a.example'>"),
     "url:a.example"},
    {"other-meta", SPAN("<meta http-equiv=author content='0;url=http://a.example'>"),
     "-url:a.example"},
    {"other-targets", SPAN("<button formaction=//a.example><object data=//b.example>"),
     "url:a.example url:b.example"},
    {"script",
     SPAN("<body "
          "onload=\"go('http://a.example')\"><script>location=`https:\\/\\/b.example`</script>"),
     "url:a.example url:b.example -location"},
};

static const TextCase hosts[] = {
    {"line-ends", SPAN("&#1; ht\ttp://pl\r\nums.exam&#10;ple\">"), "url:plums.example"},
    {"invisible", SPAN("http://pl\u00adu%E2%80%8Bms.example\">"), "url:plums.example"},
    {"styled", SPAN("http://ⓟⓛＵ𝐦ˢ。example．\">"), "url:plums.example"},
    {"international", SPAN("http://CRÈME.example\">"),
     "url:xn--crme-6oa.example url:crème.example"},
    {"punycode", SPAN("http://xn--crme-6oa.example\">"),
     "url:xn--crme-6oa.example url:crème.example"},
    {"backslashes", SPAN("\\\\plums.example\\@figs.example\">"),
     "url:plums.example -url:figs.example"},
    {"user-with-spaces", SPAN("http://figs.example  @plums.example:81\">"),
     "url:plums.example -url:figs.example url-form:user url-form:port"},
    {"text-runs-on", SPAN("http://plums.example，今天\">"), "url:plums.example"},
    {"letters-run-on", SPAN("http://plums.example今天\">"), "url:plums.example"},
    {"one-number", SPAN("http://3221225991/\">"), "url:192.0.2.7 url:192.0. url-form:numeric"},
    {"hex-and-octal", SPAN("http://0xC0.0.01007./\">"), "url:192.0.2.7"},
    {"ipv6", SPAN("http://[2001:DB8:0::1]/\">"), "url:2001:db8::1 -url-form:port"},
    {"mapped-ipv6", SPAN("http://[::ffff:c000:207]:81/\">"), "url:192.0.2.7 url-form:port"},
};

static const TextCase redirects[] = {
    {"plain", SPAN("/?to=HTTP://plums.example&amp;x=1"),
     "url:go.example url:plums.example url-form:redirect"},
    {"in-the-path", SPAN("/L0/https:%2F%2Fplums.example%2F/1"), "url:plums.example"},
    {"nested", SPAN("/?a=http%3A%2F%2Ffigs.example%2F%3Fb%3Dhttp%253A%252F%252Fplums.example"),
     "url:figs.example url:plums.example"},
    {"escaped-letters", SPAN("#%68ttp://p%6Cums.example"), "url:plums.example"},
    {"no-scheme", SPAN("/?a=//plums.example&b=www.figs.example&adurl=pears.example/x"),
     "url:plums.example url:www.figs.example url:pears.example"},
    {"host-and-path", SPAN("/?q=plums.example%2Fx&v=1.20/a"), "url:plums.example -url:1.0.0.20"},
    {"base64", SPAN("/ck?u=a1aHR0cHM6Ly9wbHVtcy5leGFtcGxl&n=1"), "url:plums.example"},
    {"base64-in-json", SPAN("/eyJ1IjoiaHR0cDpcL1wvcGx1bXMuZXhhbXBsZSJ9"), "url:plums.example"},
    {"base64-out-of-step", SPAN("/eGh0dHA6Ly9wbHVtcy5leGFtcGxl.eHhodHRwOi8vZmlncy5leGFtcGxl"),
     "url:plums.example url:figs.example"},
    {"amp", SPAN("/amp/s/plums.example/x"), "url:plums.example"},
    {"proofpoint", SPAN("/v2/url?u=https-3A__my-2Dplums.example_x&d=1"), "url:my-plums.example"},
    {"translated", SPAN("/?q=https://my--plums-example.translate.goog/"), "url:my-plums.example"},
    {"none", SPAN("/a/amp/page.html?file=a.png&user=bob.smith&url=/b.html"), "-url-form:redirect"},
};

static const TextCase types[] = {
    {"svg",
     SPAN("image/svg+xml\n\n<svg><text>ripe</text><text>pl<tspan>ums</tspan><tspan dy='9'>figs"
          "</tspan></text><a xlink:href='http://a.example'/></svg>"),
     "ripe plums figs url:a.example -svg"},
    {"svg-by-name", SPAN("application/pdf; name=\"a.SVG. \"\n\n<svg><text>plums</text></svg>"),
     "plums"},
    {"xml-sections",
     SPAN("image/svg+xml\n\n<text><![CDATA[ripe <plums>]]></text><script><![CDATA[if (a<b) "
          "location=\"http://a.example\"]]></script>"),
     "ripe plums url:a.example -location"},
    {"xml-empty-elements",
     SPAN("text/xml; "
          "name=a.xhtml\n\n<h:script/><h:p>ripe</h:p><h:p>plums</h:p><script>figs</script>"),
     "ripe plums -figs"},
    {"xml-encoding",
     SPAN(
         "application/xhtml+xml\n\n<?xml version='1.0' encoding='KOI8-R'?><p>\323\314\311\327\301"),
     "слива"},
    {"page-by-name", SPAN("application/x-file; name=a.shtm\n\npl<b>um</b>s"), "plums"},
    {"page-offered-as-text",
     SPAN("text/plain\nContent-Disposition: attachment; filename=a.htm\n\npl<b>um</b>s"), "plums"},
    {"text-named-as-page", SPAN("text/plain; name=a.htm\n\n<!-- plums -->"), "plums"},
    {"amp", SPAN("text/x-amp-html\n\npl<b>um</b>s"), "plums"},
    {"saved-page",
     SPAN("application/x-file; name=a.mht\n\nContent-Transfer-Encoding: base64\n\ncGx1bXM="),
     "plums"},
    {"delivery-status", SPAN("message/global-delivery-status\n\nDiagnostic-Code: x; no plums"),
     "plums"},
    {"receipt", SPAN("message/disposition-notification\n\nError: plums"), "plums"},
    {"returned-header",
     SPAN("text/rfc822-headers\n\nTo: =?a?b?\nSubject: =?utf-8?b?cGx1?=\n =?utf-8?q?ms?=\nX: figs"),
     "plums figs"},
    {"calendar-by-name", SPAN("application/x-file; name=a.vcs\n\nBEGIN:VEVENT\nSUMMARY:plums"),
     "plums -summary"},
    {"no-calendar", SPAN("text/calendar\n\nNote: plums"), "note plums"},
    {"calendar-beside-html",
     SPAN("multipart/alternative; boundary=b\n\n--b\nContent-Type: text/calendar\n\nBEGIN:VEVENT\n"
          "SUMMARY:plums aa b c d e f g h i j k l m n o p q r s t u v w x y z\n--b\n"
          "Content-Type: text/html\n\nfigs"),
     "plums figs -trick:other-alternative"},
    {"document", SPAN("application/pdf; name=a.pdf\n\nplums"), "-plums"},
};

static const TextCase calendars[] = {
    {"syntax-is-no-text", SPAN("UID:figs\nDTSTART:20300101\nsummary;LANGUAGE=en:plums"),
     "plums -figs -20300101 -summary -en -vevent"},
    {"folds", SPAN("DESCRI\r\n PTION:pl\n\tums cr\303\n \250me"), "plums crème"},
    {"escapes", SPAN("DESCRIPTION:ripe\\nplums\\Nfigs\\,pears\\\\nuts <kiwis>"),
     "ripe plums figs pears nuts kiwis"},
    {"quoted-parameter", SPAN("LOCATION;ALTREP=\"cid:figs;x\":plums"), "plums -figs"},
    {"organizer", SPAN("ORGANIZER;CN=\"Plum Shop\":mailto:a@example.org"), "plum shop"},
    {"links", SPAN("URL:http://a.exa\n mple/x\nDESCRIPTION:see\\nhttp://b.example\\nnow"),
     "url:a.example url:b.example"},
    {"html",
     SPAN("X-ALT-DESC;FMTTYPE=text/html:<a href='http://a.example'>pl<b>um</b>s</a><p hidden>\n"
          "SUMMARY:figs"),
     "plums figs url:a.example -href"},
    {"stray-line", SPAN("SUMMARY:figs\nripe plums: now"), "figs plums"},
};

static const TextCase slips[] = {
    {"iso-2022-jp-words",
     SPAN("Subject: =?iso-2022-jp?q?=1B$BL5=1B(B?=\n =?iso-2022-jp?q?=1B$BNA=1B(B?=\n\n"), "無料"},
    {"utf-16-big-endian",
     SPAN("Content-Type: text/plain; charset=UTF-16\nContent-Transfer-Encoding: base64\n\n"
          "AHAAbAB1AG0="),
     "plum"},
    {"utf-16-word", SPAN("Subject: =?utf-16?b?cSFlmQ==?= and =?utf-16?b?cABsAHUAbQA=?=\n\n"),
     "無料 plum"},
    {"sections-in-any-order",
     SPAN("Content-Type: a/b; name*10=.txt; name*2=ms; name*0=p; name*1*=%6cu; name*1=x\n\nfigs"),
     "filename:plums figs"},
    {"sections-with-charset",
     SPAN("Content-Type: a/b; name*1*=%D7%C1.txt; name*0*=koi8-r'ru'%D3%CC%C9\n\n"),
     "filename:слива"},
    {"sections-overrule", SPAN("Content-Type: a/b; name=a.bin; name*=utf-8''a.txt\n\nplums"),
     "plums"},
    {"comments",
     SPAN("Content-Type: multipart/mixed (boundary=x); boundary (a) = b (c; (d) \\) e)\n\n--b\n"
          "Content-ID: <a>\nContent-Transfer-Encoding: base64\n\ncGx1bXM="),
     "plums -broken:boundary"},
    {"brackets-in-a-name", SPAN("Content-Type: a/b; name=copy (2).txt\n\nplums"), "plums"},
    {"open-comment", SPAN("Content-Type: a/b (x; name=a.txt\n\nplums"), "plums"},
    {"flowed-quotes",
     SPAN("Content-Type: text/plain; format=flowed; delsp=yes\n\n>> pl \n>>u \n>> ms \n> fi \n"
          "> gs\npe \n ars"),
     "plums figs pears"},
    {"verdicts", SPAN("X-Mox-Reason: junk\nX-Sender-Reputation: poor\n\n"), "-*:junk -*:poor"},
};

int main(int argc, char **argv)
{
    text_test_init(&argc, &argv);
    add_cases("tags", "Content-Type: text/html\n\n", tags, G_N_ELEMENTS(tags));
    add_cases("hosts", "Content-Type: text/html\n\n<a href=\"", hosts, G_N_ELEMENTS(hosts));
    add_cases("redirects", "Content-Type: text/html\n\n<a href=https://go.example", redirects,
              G_N_ELEMENTS(redirects));
    add_cases("written-redirects", "\nSee https://go.example", redirects, G_N_ELEMENTS(redirects));
    add_cases("types", "Content-Type: ", types, G_N_ELEMENTS(types));
    add_cases("calendars", "Content-Type: text/calendar\n\nBEGIN:VEVENT\n", calendars,
              G_N_ELEMENTS(calendars));
    add_cases("slips", "", slips, G_N_ELEMENTS(slips));
    return g_test_run();
}
