# Writes the bytes of `input`, and a closing NUL, as a C array into `output`. Run by tandem_embed().
cmake_path(GET input FILENAME name)
string(MAKE_C_IDENTIFIER ${name} symbol)
file(READ ${input} hex HEX)
string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${hex}")
file(WRITE ${output} "static const char ${symbol}[] = {${bytes}0};\n")
