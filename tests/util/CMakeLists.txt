tandem_cmocka_test(util SOURCES util.c LABELS sanitize)
tandem_cmocka_test(util_table SOURCES table.c LABELS sanitize)
tandem_cmocka_test(util_replace SOURCES replace.c LABELS sanitize)
tandem_cmocka_test(util_range_tree SOURCES range_tree.c LABELS sanitize)
