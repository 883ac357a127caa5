/* Where Tandem's parts lie. The prefix is found from the running code's own file, so it may be moved. */
#pragma once

#include <limits.h>
#include <stdbool.h>

#include "util/config.h"

#define PREFIX_COMMAND TANDEM_BINDIR "/tandem"
#define PREFIX_HEADERS TANDEM_INCLUDEDIR
#define PREFIX_HSA_FOLDER TANDEM_LIBDIR "/tandem/hsa"
#define PREFIX_FORWARDER PREFIX_HSA_FOLDER "/libhsa-runtime64.so.1.tandem"
#define PREFIX_WITNESS PREFIX_HSA_FOLDER "/libtandem-witness.so"
#define PREFIX_ICD TANDEM_LIBDIR "/tandem/libtandem-opencl.so"
#define PREFIX_METER TANDEM_LIBDIR "/tandem/libtandem-meter.so"
#define PREFIX_CHECK_FOLDER TANDEM_LIBDIR "/tandem/check"
#define PREFIX_CHECK PREFIX_CHECK_FOLDER "/libtandem-check.so"
#define PREFIX_SIM TANDEM_LIBDIR "/tandem/libtandem-sim.so"
#define PREFIX_PYTHON_FOLDER TANDEM_LIBDIR "/tandem/python"
#define PREFIX_COMPILER TANDEM_LIBEXECDIR "/tandem/tandem-compile"
#define PREFIX_BACKEND TANDEM_LIBDIR "/tandem/libtandem-backend.so"
#define PREFIX_FIRST_RESULT TANDEM_LIBEXECDIR "/tandem/tandem-first-result"
#define PREFIX_DATA TANDEM_DATADIR "/tandem"

/* Only the bundle has these. packaging/bundle.sh puts them there. */
#define PREFIX_CLANG TANDEM_LIBDIR "/tandem/llvm/bin/clang"
#define PREFIX_LLD TANDEM_LIBDIR "/tandem/llvm/bin/ld.lld"
#define PREFIX_SPIRV_TRANSLATOR TANDEM_LIBDIR "/tandem/llvm/bin/llvm-spirv"
#define PREFIX_SPIRV_VALIDATOR TANDEM_LIBDIR "/tandem/llvm/bin/spirv-val"
#define PREFIX_LLVM_LIBRARY TANDEM_LIBDIR "/tandem/bundled/tandem-libLLVM.so"
#define PREFIX_DW_LIBRARY TANDEM_LIBDIR "/tandem/bundled/tandem-libdw.so.1"
#define PREFIX_LOADER_FOLDER TANDEM_LIBDIR "/tandem/loader"

/* Writes the absolute path of `part`, which need not exist. False if the caller's file is in no Tandem prefix. */
bool prefix_path(const char *part, char path[PATH_MAX]);

/* The path of `part`, written to `path`, if the prefix has it. Otherwise `systems_copy`. */
const char *prefix_path_or(const char *part, const char *systems_copy, char path[PATH_MAX]);
