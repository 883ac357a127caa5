tandem_builtins(FILES async_copy.cl pipe.cl printf.cl queue_notes.cl)
tandem_builtins(FILES amdgcn.cl vstorea_half3.cl TARGETS amdgcn)
tandem_builtins(FILES saturate.cl special_values.cl TYPES float double)
tandem_builtins(FILES gamma.cl TYPES float)
