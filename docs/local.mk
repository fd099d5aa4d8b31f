dist_doc_DATA = NEWS README

# In a folder of their own, as here, so that the README's links still lead to them.
guidesdir = $(docdir)/docs
dist_guides_DATA = $(srcdir)/docs/*.md docs/roc.svg
