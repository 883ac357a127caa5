add_library(random_kernel STATIC expression.c program.c statement.c)
target_link_libraries(random_kernel PUBLIC util)
tandem_embed(random_kernel prelude.cl)
tandem_embed(random_kernel reference.h)
