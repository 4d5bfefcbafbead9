// The C interface to a Verilated design. library.rs declares the same functions.

#include <cerrno>
#include <cstdarg>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>

#include "Vtop.h"
#include "Vtop__ALL.cpp"
#include "Vtop__Syms.h"
#include "verilated.h"
#if VM_TRACE
#include "verilated_vcd_c.h"
#endif

#define EXPORT extern "C" __attribute__((visibility("default")))

#if VM_TRACE
// Verilator would abort the process at a failed write. This one notes why, and drops the rest.
struct TraceFile : VerilatedVcdFile {
    int error = 0;

    ssize_t write(const char* bytes, ssize_t length) override {
        if (error == 0) {
            const ssize_t written = VerilatedVcdFile::write(bytes, length);
            if (written >= 0 || errno == EINTR) return written;
            error = errno;
        }
        return length;
    }
};
#endif

// Each simulation has its own, so that several can run in one process.
struct Context : VerilatedContext {
    std::string printed;
};

// Keeps what Verilator would print on standard output, where it would mix with a user's results.
int gf_printf(const char* format, ...) {
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    static_cast<Context*>(Verilated::threadContextp())->printed += text;
    return length;
}

struct Simulation {
    Context context;
    std::unique_ptr<Vtop> top;
#if VM_TRACE
    TraceFile trace_file;
    std::unique_ptr<VerilatedVcdC> trace;
#endif
};

struct Port {
    const char* name;
    void* data;
    size_t bits;
    bool input;
};

EXPORT Simulation* gf_open(const char* trace_path) {
    auto* sim = new Simulation;
    Verilated::threadContextp(&sim->context);
    sim->context.threads(1);
    // Verilator would abort the process when an assertion fails.
    sim->context.fatalOnError(false);
    // State starts as noise, the same in every run, so that a missing reset shows.
    sim->context.randReset(2);
    sim->context.randSeed(1);
    sim->context.traceEverOn(VM_TRACE);
    sim->top.reset(new Vtop{&sim->context});
#if VM_TRACE
    sim->trace.reset(new VerilatedVcdC{&sim->trace_file});
    sim->top->trace(sim->trace.get(), 99);
    sim->trace->open(trace_path);
#endif
    return sim;
}

// Describes a port, or returns false if there are no more.
EXPORT bool gf_port(Simulation* sim, size_t index, Port* port) {
#define PORT(name, bits, input) {#name, &sim->top->name, bits, input},
    const Port ports[] = {
#include "ports.inc"
    };
    if (index >= sizeof ports / sizeof *ports) return false;
    *port = ports[index];
    return true;
}

// The memory that holds every register and RAM of the design. Returns its size.
EXPORT size_t gf_state(Simulation* sim, const void** start) {
    *start = sim->top->rootp->vlSymsp;
    return sizeof(Vtop__Syms);
}

// Settles the design. Each call is half a cycle of 10 ns in the trace. Returns whether an
// assertion has failed, now or earlier.
EXPORT bool gf_eval(Simulation* sim) {
    Verilated::threadContextp(&sim->context);
    sim->top->eval();
#if VM_TRACE
    sim->trace->dump(sim->context.time());
#endif
    sim->context.timeInc(5);
    return sim->context.gotError();
}

// All that Verilator has printed. It is valid until the next call into the simulation.
EXPORT const char* gf_printed(Simulation* sim) {
    return sim->context.printed.c_str();
}

// Writes out the trace so far. Returns the errno of a write that failed, or 0.
EXPORT int gf_flush(Simulation* sim) {
#if VM_TRACE
    Verilated::threadContextp(&sim->context);
    sim->trace->flush();
    return sim->trace_file.error;
#else
    return 0;
#endif
}

EXPORT void gf_close(Simulation* sim) {
    Verilated::threadContextp(&sim->context);
    sim->top->final();
    delete sim;
}
