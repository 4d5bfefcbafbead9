// Every C++ file of a simulator includes this first, so that Verilator prints through shim.cpp.

int gf_printf(const char* format, ...);
#define VL_PRINTF gf_printf
