add_library(random_kernel STATIC expand.c expressions.c kernel.c program.c statements.c)
target_link_libraries(random_kernel PUBLIC util)
tandem_embed(random_kernel prelude.cl)
tandem_embed(random_kernel reference.h)
