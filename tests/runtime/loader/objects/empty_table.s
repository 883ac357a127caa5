// As GCC's offload compiler leaves an empty table: the linker gives its section no segment.
	.data
	.long 1
	.section .empty_table, "awx"
	.globl table
	.type table, @object
table:
	.size table, 0
