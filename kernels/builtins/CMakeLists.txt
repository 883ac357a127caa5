tandem_builtins(FILES async_copy.cl pipe.cl printf.cl)
tandem_builtins(FILES amdgcn.cl vstorea_half3.cl TARGETS amdgcn)
