/* Words are found in any script and under any disguise. */
#include "text_support.h"

static const TextCase scripts[] = {
    {"ascii", SPAN("RIPE plums,well-kept_fruit (42)"), "ripe plums well kept fruit 42"},
    {"case-folding", SPAN("STRAßE ÉTÉ ΟΔΟΣ İstanbul"), "strasse été οδοσ istanbul"},
    {"composition", SPAN("cafe\u0301 ﬁgs ＰＬＵＭＳ"), "café figs plums"},
    {"punctuation", SPAN("«plums»—figs\u00a0pears… l’école Brand™"),
     "plums figs pears école brand"},
    {"chinese", SPAN("免费发货abc，今天"), "免 免费 费发 发货 abc 今天 -货今"},
    {"japanese", SPAN("無料のｾｰﾙ ｶﾞｽ"), "無料 料の セー ール ガス"},
    {"korean", SPAN("무료배송"), "무료 배송"},
    {"thai", SPAN("โปรโมชั่นสำหรับคุณ"), "สำหรับ คุณ"},
    {"hindi", SPAN("मुफ्त उपहार"), "मुफ्त उपहार"},
    {"persian", SPAN("می\u200cخواهم"), "میخواهم -trick:invisible-character"},
    {"russian", SPAN("Оса и сор у окна: Windows хорош"), "оса сор окна хорош -trick:look-alike"},
    {"russian-in-english", SPAN("We all flew to Москва and saw сор there"),
     "москва сор -trick:look-alike"},
    {"greek", SPAN("ΚΑΙ το νερό, 5 μm"), "και το νερό μm -trick:look-alike"},
    {"emoji", SPAN("plums❤\ufe0ffigs"), "plums figs -trick:invisible-character"},
    {"link", SPAN("see HTTP://Shop.Example.org/a or www.example.net."),
     "*:shop.example.org *:example.net"},
};

static const TextCase disguises[] = {
    {"zero-width", SPAN("p\u200bl\u200du\u2060m\ufeffs"), "plums trick:invisible-character"},
    {"soft-hyphen", SPAN("pl\u00adums"), "plums trick:invisible-character"},
    {"fillers-and-tags", SPAN("p\u034fl\u3164u\U000e0041m\001s"),
     "plums trick:invisible-character"},
    {"struck-through", SPAN("p\u0336l\u0336u\u0336m\u0336"), "plum trick:styled-letters"},
    {"full-width", SPAN("Ｐｌｕｍ"), "plum trick:styled-letters"},
    {"zero-width-in-chinese", SPAN("免\u200b费"), "免费 trick:invisible-character"},
    {"mathematical", SPAN("𝐩𝐥𝐮𝐦 ⓕⓘⓖ 🅿🅴🅰"), "plum fig pea trick:styled-letters"},
    {"cyrillic-in-latin", SPAN("реаrs ВАNК саsh"), "pears bank cash trick:look-alike"},
    {"cyrillic-in-latin-among-russian", SPAN("Ваш счёт в Pаypаl"), "paypal ваш trick:look-alike"},
    {"greek-in-latin", SPAN("bοnus ΜΟΝEY νiοlin"), "bonus money violin trick:look-alike"},
    {"all-cyrillic-in-english", SPAN("you must рау today"), "pay trick:look-alike"},
    {"latin-in-russian", SPAN("Большая cкидкa, cop"), "скидка большая trick:look-alike"},
    {"small-capitals", SPAN("ᴘʟᴜᴍs"), "plums trick:look-alike"},
    {"small-capitals-with-stand-ins", SPAN("ғɪɢ ǫᴜɪɴᴄᴇ"), "fig quince trick:look-alike"},
    {"distant-scripts", SPAN("ᏢᏞUᎷ ꓝꓲG"), "plum fig trick:look-alike"},
    {"marks-of-any-script", SPAN("p\u0651l\u1dc4u\u20e0m\U0001d167s cr\u00e8\u05b0me"),
     "plums crème trick:styled-letters"},
    {"heaped-marks", SPAN("p\u0353\u0307lu\u0308m\u0489 р\u0336е\u0336ar"), "plum pear"},
    {"struck-through-russian", SPAN("с\u0336л\u0336и\u0336в\u0336а\u0336"), "слива"},
    {"real-marks", SPAN("ẹ́kọ́ vie\u0323\u0302t مَرحبا"), "ẹ́kọ́ việt مَرحبا -trick:styled-letters"},
    {"bracketed", SPAN("⒡⒤⒢ 🄟🄔🄐"), "fig pea trick:styled-letters"},
    {"flag-letters", SPAN("🇵🇱🇺🇲🇸, 🇫 🇮 🇬, 🇰🇮🇼🇮"), "plums fig kiwi"},
    {"flags", SPAN("🇵🇱 🇫🇮🇸🇪"), "-pl -fise -trick:styled-letters"},
    {"spaced", SPAN("ripe P l u m s today"), "ripe plums today p"},
    {"spaced-look-alikes", SPAN("g r \u0430 p \u0435 s  с л и в а"), "grapes слива"},
    {"spaced-small-capitals", SPAN("ᴘ ʟ ᴜ ᴍ"), "plum"},
    {"spaced-words", SPAN("t o  r i p e   f\u00a0i\u00a0g\u00a0s\r\nk i w i"), "ripe figs kiwi"},
    {"dotted", SPAN("a p.l.u.m, f-i_g*s p - e - a - r с·л·и·в·а"), "plum figs pear слива -aplum"},
    {"spaced-after-an-article", SPAN("have a p l u m"), "plum"},
    {"narrow-spaces", SPAN("pl\u200aums f\u2009i\u2009g p\u2009e\u2009a"), "plums fig pea"},
    {"upright", SPAN("f\ni\r\ng\n"), "fig"},
    {"not-spaced", SPAN("I'm a b2b, e.g. 1 2 3"), "-ima -eg -123"},
    {"reversed", SPAN("ripe \342\200\256sgif der\342\200\254 and p\342\200\256mul\342\200\254s"),
     "red figs plums trick:reversed-text"},
};

static const TextCase styles[] = {
    {"shapes", SPAN("Win-$100!NOW;b2b/low"),
     "shape:Aa-$ shape:$999! shape:!A; shape:a9/a symbol:$ pair:$100 -$"},
    {"shapes-in-any-script", SPAN("Ёж,ДОМ,免费"), "shape:Aa,A shape:,字字"},
    {"stems", SPAN("plums ёлочка fig"), "stem:plum stem:ёлоч -stem:fig"},
    {"opening", SPAN("a b c d e f g h i j, k l m n o p q r s t u"),
     "opening:a opening:t -opening:u u length:under-32-words"},
    {"no-words", SPAN(""), "length:under-2-words"},
};

int main(int argc, char **argv)
{
    text_test_init(&argc, &argv);
    add_cases("scripts", "Content-Type: text/plain; charset=utf-8\n\n", scripts,
              G_N_ELEMENTS(scripts));
    add_cases("disguises", "Content-Type: text/plain; charset=utf-8\n\n", disguises,
              G_N_ELEMENTS(disguises));
    add_cases("styles", "Content-Type: text/plain; charset=utf-8\n\n", styles,
              G_N_ELEMENTS(styles));
    return g_test_run();
}
