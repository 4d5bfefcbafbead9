//! The layout of values in a module's ports.

use gatefold_ir::{Layout, Type};

/// A port, and the kernel's inputs or outputs that it carries.
#[derive(Clone)]
pub(crate) struct Port {
    pub name: &'static str,
    pub bits: u32,
    /// The bit offset and the width of each value.
    pub fields: Vec<(u32, u32)>,
    /// Whether its value stays the same throughout a task.
    pub steady: bool,
}

impl Port {
    /// A port with these fields side by side. A port without any still has one wire.
    pub(super) fn of(name: &'static str, types: &[Type]) -> Port {
        let mut port = Port { name, bits: 0, fields: Vec::new(), steady: false };
        for ty in types {
            port.fields.push((port.bits, ty.bits));
            port.bits += ty.bits;
        }
        Port { bits: port.bits.max(1), ..port }
    }

    /// Fields that each begin at a byte.
    pub(super) fn packed(name: &'static str, layout: &Layout) -> Port {
        let fields = layout.fields.iter().map(|field| (8 * field.offset as u32, field.ty.bits));
        Port { name, bits: 8 * layout.bytes as u32, fields: fields.collect(), steady: false }
    }
}
