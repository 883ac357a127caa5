tandem_builtins(FILES query.cl read.cl write.cl)
