tandem_builtins(FILES async_copy.cl pipe.cl printf.cl)
tandem_builtins(FILES amdgcn.cl vstorea_half3.cl TARGETS amdgcn)
tandem_builtins(FILES long_atomics.cl TARGETS host)
