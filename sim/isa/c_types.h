/* The C type in which the tables' expressions see an operand of each `enum type`. */
#pragma once

#include <stdint.h>

#define C_TYPE_NONE uint32_t
#define C_TYPE_U16 uint32_t /* wider, since a uint16_t would be promoted to int, which may overflow */
#define C_TYPE_I16 int32_t
#define C_TYPE_F16 float
#define C_TYPE_H16 uint32_t
#define C_TYPE_U32 uint32_t
#define C_TYPE_I32 int32_t
#define C_TYPE_F32 float
#define C_TYPE_H32 uint32_t
#define C_TYPE_U64 uint64_t
#define C_TYPE_I64 int64_t
#define C_TYPE_F64 double
#define C_TYPE_MASK uint32_t

/* Declares `name`, which an expression need not use. */
#define DECLARE_OPERAND(type, name, value) __attribute__((unused)) const C_TYPE_##type name = (C_TYPE_##type)(value)
