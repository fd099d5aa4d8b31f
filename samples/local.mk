EXTRA_DIST += samples/README samples/demo samples/ham.mbox samples/new samples/spam.mbox
