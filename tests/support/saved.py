"""One text file, in the forms in which editors and other systems save it."""

FORMS = {
    "crlf": lambda text: text.replace(b"\n", b"\r\n"),
    "bom": lambda text: b"\xef\xbb\xbf" + text,
    "outer blank lines": lambda text: b"\n\n" + text + b"\n \n",
    "trailing spaces": lambda text: text.replace(b"\n", b" \t\n"),
    "no final newline": lambda text: text.rstrip(b"\n"),
}

# For files whose lines stand alone, as those of mail do not.
LINE_FORMS = {
    **FORMS,
    "blank lines": lambda text: text.replace(b"\n", b"\n\n  \n"),
    "indented": lambda text: b"  " + text.replace(b"\n", b"\n  "),
}
