tandem_builtins(FILES async_copy.cl)
