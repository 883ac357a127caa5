tandem_builtins(FILES async_copy.cl pipe.cl printf.cl)
tandem_builtins(FILES amdgcn.cl TARGETS amdgcn)
tandem_builtins(FILES long_atomics.cl TARGETS host)
