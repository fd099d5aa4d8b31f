dist_man_MANS = man/hamsift.1 man/hamsift.conf.5 man/hamsiftd.8
