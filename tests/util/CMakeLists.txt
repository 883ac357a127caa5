tandem_cmocka_test(util SOURCES util.c LABELS sanitize)
