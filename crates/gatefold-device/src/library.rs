//! Calls into a compiled `shim.cpp`.

#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_int, c_void};
use std::path::Path;
use std::{io, ptr, slice};

use libloading::Library;

type Open = unsafe extern "C" fn(*const c_char) -> *mut c_void;
type Describe = unsafe extern "C" fn(*mut c_void, usize, *mut RawPort) -> bool;
type Locate = unsafe extern "C" fn(*mut c_void, *mut *const u8) -> usize;
type Eval = unsafe extern "C" fn(*mut c_void) -> bool;
type Printed = unsafe extern "C" fn(*mut c_void) -> *const c_char;
type Flush = unsafe extern "C" fn(*mut c_void) -> c_int;
type Close = unsafe extern "C" fn(*mut c_void);

#[repr(C)]
struct RawPort {
    name: *const c_char,
    data: *mut u8,
    bits: usize,
    input: bool,
}

/// A port of the running design.
pub(crate) struct Signal {
    pub(crate) name: String,
    pub(crate) bits: usize,
    pub(crate) input: bool,
    data: *mut u8,
}

/// One running copy of a design.
pub(crate) struct Instance {
    simulation: *mut c_void,
    signals: Vec<Signal>,
    state: *const [u8],
    eval: Eval,
    printed: Printed,
    flush: Flush,
    close: Close,
    _library: Library,
}

impl Instance {
    /// Starts the design in a library that [`crate::verilate::library`] built.
    pub(crate) fn open(path: &Path, trace: &CStr) -> Result<Instance, libloading::Error> {
        // SAFETY: the library was built from shim.cpp, whose functions have these signatures and
        // fill a port with a static name. The pointers to them are kept beside the library.
        unsafe {
            let library = Library::new(path)?;
            let open = *library.get::<Open>(b"gf_open")?;
            let describe = *library.get::<Describe>(b"gf_port")?;
            let locate = *library.get::<Locate>(b"gf_state")?;
            let eval = *library.get::<Eval>(b"gf_eval")?;
            let printed = *library.get::<Printed>(b"gf_printed")?;
            let flush = *library.get::<Flush>(b"gf_flush")?;
            let close = *library.get::<Close>(b"gf_close")?;

            let simulation = open(trace.as_ptr());
            let mut signals = Vec::new();
            let mut port =
                RawPort { name: ptr::null(), data: ptr::null_mut(), bits: 0, input: false };
            while describe(simulation, signals.len(), &mut port) {
                let name = CStr::from_ptr(port.name).to_string_lossy().into_owned();
                signals.push(Signal { name, bits: port.bits, input: port.input, data: port.data });
            }
            let mut start = ptr::null();
            let size = locate(simulation, &mut start);
            let state = ptr::slice_from_raw_parts(start, size);
            Ok(Instance {
                simulation,
                signals,
                state,
                eval,
                printed,
                flush,
                close,
                _library: library,
            })
        }
    }

    #[inline(always)]
    pub(crate) fn signals(&self) -> &[Signal] {
        &self.signals
    }

    /// A port's value. Verilator keeps it in native integers, so this needs a little-endian host.
    #[inline(always)]
    pub(crate) fn bytes(&self, index: usize) -> &[u8] {
        const { assert!(cfg!(target_endian = "little")) };
        let signal = &self.signals[index];
        // SAFETY: the port has at least this many bytes and lives as long as `self`. It changes
        // only through `&mut self`.
        unsafe { slice::from_raw_parts(signal.data, signal.bits.div_ceil(8)) }
    }

    #[inline(always)]
    pub(crate) fn bytes_mut(&mut self, index: usize) -> &mut [u8] {
        let signal = &self.signals[index];
        // SAFETY: as in `bytes`, and `&mut self` excludes every other use.
        unsafe { slice::from_raw_parts_mut(signal.data, signal.bits.div_ceil(8)) }
    }

    pub(crate) fn state(&self) -> &[u8] {
        // SAFETY: the memory lives as long as `self`, and changes only through `&mut self`. C++
        // allocated it, so even its padding has values.
        unsafe { &*self.state }
    }

    /// Lets the design react to its inputs. Returns whether an assertion has failed, now or earlier.
    pub(crate) fn eval(&mut self) -> bool {
        // SAFETY: the simulation is open until `self` is dropped.
        unsafe { (self.eval)(self.simulation) }
    }

    /// All that Verilator has printed.
    pub(crate) fn printed(&self) -> String {
        // SAFETY: as in `eval`. The text ends with a NUL, and is copied before it can change.
        unsafe { CStr::from_ptr((self.printed)(self.simulation)) }.to_string_lossy().into_owned()
    }

    /// Writes out the trace so far, if there is one.
    pub(crate) fn flush(&mut self) -> io::Result<()> {
        // SAFETY: as in `eval`.
        match unsafe { (self.flush)(self.simulation) } {
            0 => Ok(()),
            code => Err(io::Error::from_raw_os_error(code)),
        }
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: the simulation is open, and is not used again.
        unsafe { (self.close)(self.simulation) }
    }
}
