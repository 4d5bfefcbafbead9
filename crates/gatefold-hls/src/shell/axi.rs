//! The signals of an AXI3 master, as wide as a Zynq's HP port has them, and of an AXI4-Lite slave.

use serde::Serialize;

/// The AxCACHE value for modifiable memory that no cache allocates. It is not bufferable: the
/// driver reads a buffer as soon as its writes are answered, and AXI lets a bufferable write be
/// answered before it reaches memory.
const NORMAL_MEMORY: u32 = 0b0010;
const ID_BITS: u32 = 6;

/// One signal of a bus, as templates take it.
#[derive(Serialize)]
pub struct Signal {
    name: String,
    bits: u32,
    /// Whether the shell drives it.
    driven: bool,
    /// Whether `gf_shell` lacks it, so that the top level ignores it or ties it to `value`.
    tied: bool,
    value: u32,
}

/// The signals of one of the shell's ports to memory.
pub fn master() -> Vec<Signal> {
    let signal = |name: &str, bits, driven, value: Option<u32>| Signal {
        name: name.to_owned(),
        bits,
        driven,
        tied: value.is_some(),
        value: value.unwrap_or(0),
    };
    let address = |channel: &'static str| {
        [
            ("id", ID_BITS, true, Some(0)),
            ("addr", 32, true, None),
            ("len", 4, true, None),
            ("size", 3, true, None),
            ("burst", 2, true, None),
            ("lock", 2, true, Some(0)),
            ("cache", 4, true, Some(NORMAL_MEMORY)),
            ("prot", 3, true, Some(0)),
            ("qos", 4, true, Some(0)),
            ("valid", 1, true, None),
            ("ready", 1, false, None),
        ]
        .map(|(name, bits, driven, value)| signal(&format!("{channel}{name}"), bits, driven, value))
    };
    let others = [
        ("wid", ID_BITS, true, Some(0)),
        ("wdata", 64, true, None),
        ("wstrb", 8, true, None),
        ("wlast", 1, true, None),
        ("wvalid", 1, true, None),
        ("wready", 1, false, None),
        ("bid", ID_BITS, false, Some(0)),
        ("bresp", 2, false, None),
        ("bvalid", 1, false, None),
        ("bready", 1, true, None),
        ("rid", ID_BITS, false, Some(0)),
        ("rdata", 64, false, None),
        ("rresp", 2, false, None),
        ("rlast", 1, false, None),
        ("rvalid", 1, false, None),
        ("rready", 1, true, None),
    ]
    .map(|(name, bits, driven, value)| signal(name, bits, driven, value));
    address("ar").into_iter().chain(address("aw")).chain(others).collect()
}

/// The signals of the port to the shell's registers.
pub fn lite() -> Vec<Signal> {
    let signal = |channel: &str, &(name, bits, driven): &(&str, u32, bool)| Signal {
        name: format!("{channel}{name}"),
        bits,
        driven,
        tied: name == "prot",
        value: 0,
    };
    let address =
        [("addr", 12, false), ("prot", 3, false), ("valid", 1, false), ("ready", 1, true)];
    let data = [("data", 32, false), ("strb", 4, false), ("valid", 1, false), ("ready", 1, true)];
    let answer = [("data", 32, true), ("resp", 2, true), ("valid", 1, true), ("ready", 1, false)];
    let channels =
        [("aw", &address[..]), ("w", &data), ("b", &answer[1..]), ("ar", &address), ("r", &answer)];
    channels.iter().flat_map(|(name, all)| all.iter().map(move |it| signal(name, it))).collect()
}
