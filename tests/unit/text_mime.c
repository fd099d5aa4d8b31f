/* Text is found in every charset and encoding, and in broken mail. */
#include "text_support.h"

#define LETTERS "aa bb cc dd ee ff gg hh ii jj kk ll mm nn oo pp qq rr ss tt uu vv ww xx yy zz"

static const TextCase charsets[] = {
    {"gbk-as-gb2312", SPAN("gb2312\n\n\203\236\273\335"), "優惠 優 惠"},
    {"gb18030-as-gb2312", SPAN("GB2312\n\n\2019\3569\326\320"), "㐀中"},
    {"big5", SPAN("big5\n\n\247K\266O"), "免費"},
    {"uhc-as-ks-c", SPAN("ks_c_5601-1987\n\n\214c\271\346"), "똠방"},
    {"uhc-as-euc-kr", SPAN("euc-kr\n\n\214c\271\346"), "똠방"},
    {"windows-shift-jis", SPAN("shift_jis\n\n\216R\355\225"), "山﨑"},
    {"windows-iso-2022-jp", SPAN("iso-2022-jp\n\n\033$B;3yu\033(B"), "山﨑"},
    {"koi8-r", SPAN("\"KOI8-R\"\n\n\363\313\311\304\313\301"), "скидка"},
    {"windows-as-latin1", SPAN("iso-8859-1\n\nc\234ur \212koda"), "cœur škoda"},
    {"utf-8-as-latin1", SPAN("iso-8859-1\n\ncr\303\250me"), "crème"},
    {"8-bit-as-ascii", SPAN("us-ascii\n\ncr\350me fra\356che"), "crème fraîche"},
    {"empty", SPAN("\n\ncr\303\250me"), "crème"},
    {"unknown", SPAN("x-martian\n\ncr\350me after"), "crème after"},
    {"invalid-utf-8", SPAN("utf-8\n\ncr\303\250me \377\303 after"), "crème after"},
    {"nul", SPAN("utf-8\n\nbefore \000 af\000ter"), "before after"},
    {"nul-and-8-bit", SPAN("us-ascii\n\n\351t\351 \000 after"), "été after"},
    {"flowed", SPAN("utf-8; format=flowed; delsp=yes\n\nripe  \npl \nums\nfigs"),
     "ripe plums figs"},
    {"utf-7", SPAN("utf-7\n\ncr+AOg-me"), "crème"},
    {"utf-16-big-endian", SPAN("utf-16\nContent-Transfer-Encoding: base64\n\n/v8AcABsAHUAbQ=="),
     "plum"},
    {"utf-16-without-mark", SPAN("utf-16\nContent-Transfer-Encoding: base64\n\ncABsAHUAbQA="),
     "plum"},
    {"mark-overrules-label",
     SPAN("us-ascii\nContent-Transfer-Encoding: base64\n\n//5wAGwAdQBtAA=="), "plum"},
};

static const TextCase encodings[] = {
    {"base64-unpadded", SPAN("base64\n\ncmlwZSBwbHVtcw"), "ripe plums"},
    {"base64-junk", SPAN("BASE64 (sic)\n\ncm!lw ZS*BwbHVtcw=="), "ripe plums"},
    {"base64-inner-padding", SPAN("base64\n\ncmlwZQ==IHJlZCA=\ncGx1bXM="), "ripe red plums"},
    {"base64-lost-character",
     SPAN("base64\n\nb25lIHR3byB0aHJlZSBmb3VyIGZpdmUgc2lIHh4\nYW5kIG5vdyB0aGUgYmFybGV5IGlzIHJlYWR5I"
          "G9r\n"),
     "three barley"},
    {"base64-odd-lines", SPAN("base64\n\nY\nW5kIG5vdyB0aGUgYmFybGV5I\nGlzIHJlYWR5IG9r"),
     "now barley ready"},
    {"quoted-printable", SPAN("quoted-printable\n\npl=\nums cr=C3=A8me ri= \r\npe 5=x"),
     "plums crème ripe"},
    {"uuencode", SPAN("x-uuencode\n\nbegin 644 a\n*<FEP92!P;'5M<P``\n`\nend\n"), "ripe plums"},
    {"gtube",
     SPAN("base64\n\nWEpTKkM0SkRCUUFETjEuTlNCTjMqMklETkVOKkdUVUJFLVNUQU5EQVJELUFOVEktVUJFLVRFU1QtRU"
          "1BSUwqQy4zNFg="),
     "GTUBE"},
    {"not-gtube", SPAN("7bit\n\nGTUBE-STANDARD-ANTI-UBE-TEST-EMAIL"), "-GTUBE"},
};

static const TextCase headers[] = {
    {"none", SPAN("Ripe plums\nNote: today\n"), "ripe plums note today"},
    {"none-after-blank-line", SPAN("\nNote: plums\n"), "note plums"},
    {"only-a-link", SPAN("http://shop.example.org/\n"), "*:shop.example.org"},
    {"no-body", SPAN("Subject: plums"), "plums"},
    {"junk-first-line", SPAN("pears\nContent-Transfer-Encoding: base64\n\ncGx1bXM="),
     "pears plums broken:header"},
    {"junk-between",
     SPAN("To: a@example.org\n--pears\napples\nContent-Transfer-Encoding: base64\n\ncGx1bXM="),
     "pears apples plums"},
    {"no-blank-line", SPAN("Subject: pears\nRipe plums\nNote: today\n\nmore"),
     "pears plums today more"},
    {"byte-order-mark", SPAN("\ufeffContent-Transfer-Encoding: base64\n\ncGx1bXM="),
     "plums -broken:header"},
    {"space-before-colon", SPAN("Subject : plums\n\n"), "plums -subject"},
    {"padded-words", SPAN("Subject: =?utf-8?B?cmlwZQ==?=\n =?utf-8?B?IHBsdW1z?=\n\n"),
     "ripe plums"},
    {"character-across-words", SPAN("Subject: =?utf-8?q?cr=C3?= =?UTF-8?Q?=A8me_tart?= now\n\n"),
     "crème tart now"},
    {"word-inside-text", SPAN("Subject: a =? b pl=?utf-8*en?q?um?=s\n\n"), "plums b"},
    {"unterminated-word", SPAN("Subject: =?utf-8?b?cGx1bXM=\n\n"), "plums"},
    {"word-in-gbk", SPAN("Subject: =?gb2312?b?g5673Q==?=\n\n"), "優惠"},
    {"raw-utf-8", SPAN("Subject: crème\n\n"), "crème"},
    {"raw-in-charset-of-body",
     SPAN("Subject: \363\313\311\304\313\301\nContent-Type: text/plain; charset=koi8-r\n\nx"),
     "скидка"},
};

static const TextCase multiparts[] = {
    {"preamble-and-epilogue", SPAN("mixed; boundary=b\n\npears\n--b\n\nplums\n--b--\napples"),
     "plums -pears -apples"},
    {"boundary-never-occurs", SPAN("mixed; boundary=b\n\nplums"), "plums broken:boundary"},
    {"only-closing-boundary", SPAN("mixed; boundary=b\n\nplums\n--b--\n"), "plums"},
    {"no-boundary-declared",
     SPAN("mixed\n\n--b\nContent-Transfer-Encoding: base64\n\ncGx1bXM=\n--b--"), "plums"},
    {"other-boundary",
     SPAN("mixed; boundary=a\n\n--b\nContent-Transfer-Encoding: "
          "base64\n\ncGx1bXM=\n--b\nContent-Transfer-Encoding: base64\n\ncGVhcnM="),
     "plums pears"},
    {"no-blank-line",
     SPAN("mixed; boundary=\"a:b\"\n--a:b\nContent-Transfer-Encoding: base64\n\ncGx1bXM="),
     "plums"},
    {"boundary-in-sections", SPAN("mixed; boundary*0=a; boundary*1*=%62\n\n--ab \n\nplums\n--ab--"),
     "plums -broken:boundary"},
    {"boundary-in-another-value", SPAN("mixed; x=\"; boundary=a\"; boundary=b\n\n--b\n\nplums"),
     "-broken:boundary"},
    {"longer-line-is-text", SPAN("mixed; boundary=b\n\n--b\n\nx\n--b--plums\n"), "plums"},
    {"inner-never-closed",
     SPAN("mixed; boundary=a\n\n--a\nContent-Type: multipart/mixed; "
          "boundary=b\n\n--b\n\npears\n--a\nContent-Transfer-Encoding: base64\n\ncGx1bXM="),
     "pears plums"},
    {"attachment",
     SPAN("mixed; boundary=b\n\n--b\nContent-Type: image/png\nContent-Disposition: attachment; "
          "filename=\"=?utf-8?q?a.PNG?=\"\n\npixels\n--b--"),
     "*:image/png *:png -pixels"},
    {"page-sent-as-bytes",
     SPAN("mixed; boundary=b\n\n--b\nContent-Type: application/octet-stream; "
          "name=a.html\n\npl<b>um</b>s"),
     "plums"},
    {"inner-message",
     SPAN("digest; boundary=b\n\n--b\n\nSubject: pears\nContent-Transfer-Encoding: "
          "base64\n\ncGx1bXM="),
     "pears plums"},
    {"encoded-message",
     SPAN("mixed; boundary=b\n\n--b\nContent-Type: message/rfc822\nContent-Transfer-Encoding: "
          "base64\n\nU3ViamVjdDogcGVhcnMKCnBsdW1z\n--b\n\nfigs"),
     "pears plums figs"},
    {"alternative-agrees",
     SPAN("alternative; boundary=b\n\n--b\n\nplums online\n--b\nContent-Type: text/html\n\nplums"),
     "plums online -trick:other-alternative"},
    {"alternative-differs",
     SPAN("alternative; boundary=b\n\n--b\n\nminutes " LETTERS
          "\n--b\nContent-Type: text/html\n\nplums"),
     "plums -minutes hidden:minutes trick:other-alternative"},
    {"earlier-html-alternative",
     SPAN("alternative; boundary=b\n\n--b\nContent-Type: text/html\n\nminutes " LETTERS
          "\n--b\nContent-Type: text/html\n\nplums"),
     "plums -minutes hidden:minutes trick:other-alternative"},
    {"html-in-pieces",
     SPAN("alternative; boundary=b\n\n--b\n\nplums " LETTERS " figs\n--b\nContent-Type: "
          "multipart/mixed; boundary=c\n\n--c\nContent-Type: text/html\n\nplums " LETTERS
          "\n--c\nContent-Type: text/html\n\nfigs\n--c--\n--b--"),
     "plums figs -trick:other-alternative"},
    {"first-part-opens", SPAN("mixed; boundary=b\n\n--b\n\nplums " LETTERS "\n--b\n\nfigs"),
     "opening:plums -opening:figs"},
};

int main(int argc, char **argv)
{
    text_test_init(&argc, &argv);
    add_cases("charsets", "Content-Type: text/plain; charset=", charsets, G_N_ELEMENTS(charsets));
    add_cases("encodings", "Content-Transfer-Encoding: ", encodings, G_N_ELEMENTS(encodings));
    add_cases("headers", "", headers, G_N_ELEMENTS(headers));
    add_cases("multiparts", "Content-Type: multipart/", multiparts, G_N_ELEMENTS(multiparts));
    return g_test_run();
}
