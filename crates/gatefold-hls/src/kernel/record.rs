//! The inputs of `gatefold_map`, and how the leaves of a record are made from them.

use gatefold_ir::setup::HEADER;
use gatefold_ir::{
    Arith, BinaryOp, Builder, Job, Layout, Origin, PatternShape, Splitter, Type, Value, word,
};

use super::port::Port;

/// The one input that comes from logic, and not from registers.
pub(super) const POSITION_PORT: &str = "position_i";
const POSITION: Type = Origin::LEAVES[1];
const ADD: BinaryOp = BinaryOp::Wrapping(Arith::Add);
const SUB: BinaryOp = BinaryOp::Wrapping(Arith::Sub);

pub(crate) fn has_header(job: &Job) -> bool {
    job.wants_origin || job.splitter.window_bytes().is_some()
}

/// Adds the inputs of `map`. Returns the leaves of its arguments, and the ports that they come
/// from.
pub(super) fn record(build: &mut Builder, job: &Job) -> (Vec<Value>, Vec<Port>) {
    let (mut leaves, port) = own_leaves(build, &job.splitter);
    let mut ports = vec![port];
    let position_types = [POSITION, POSITION, Type::BOOL];
    let position = job.wants_origin.then(|| position_types.map(|ty| build.input(ty)));
    let header = has_header(job).then(|| HEADER.map(|ty| build.input(ty)));
    if let Some((position, header)) = position.zip(header) {
        ports.push(Port::of(POSITION_PORT, &position_types));
        leaves.extend(origin(build, &job.splitter, &leaves, position, header));
    }
    ports.extend(header.map(|_| Port { steady: true, ..Port::of("header_i", &HEADER) }));
    (leaves, ports)
}

fn own_leaves(build: &mut Builder, splitter: &Splitter) -> (Vec<Value>, Port) {
    let types = splitter.record();
    let port = match splitter {
        Splitter::Words(_) => {
            let types = [word::KEY, Type::unsigned(word::HEAD_BYTES.ilog2() + 1)];
            let [head, length] = types.map(|ty| build.input(ty));
            build.name(head, "word");
            build.name(length, "length");
            // Long words bypass the lanes, so the handle that would identify one is always 0.
            let leaves =
                vec![head, build.cast(length, word::RECORD[1]), build.constant(word::RECORD[2], 0)];
            return (leaves, Port::of("record_i", &types));
        }
        Splitter::Rows(_) => Port::packed("record_i", &Layout::packed(&types)),
        Splitter::TextRows(_)
        | Splitter::Kmers(_)
        | Splitter::Windows(_)
        | Splitter::Matches(_) => Port::of("record_i", &types),
    };
    (types.iter().map(|&ty| build.input(ty)).collect(), port)
}

/// Adds a lane's position in the task, as `gf_position` gives it, to the task's start.
fn origin(
    build: &mut Builder,
    splitter: &Splitter,
    record: &[Value],
    [lanes, breaks, second_byte]: [Value; 3],
    [input, first_row, first_offset, _]: [Value; 4],
) -> [Value; 3] {
    let zero = build.constant(POSITION, 0);
    // For windows and k-mers, the position is that of the record's last byte.
    let (rows, base, offset) = match *splitter {
        Splitter::Rows(_) | Splitter::TextRows(_) => (lanes, zero, zero),
        Splitter::Windows(bytes) | Splitter::Matches(PatternShape { width: bytes, .. }) => {
            (zero, first_offset, build.with_number(SUB, lanes, bytes as u64 - 1))
        }
        Splitter::Kmers(k) => {
            let later_sequence = build.is_nonzero(breaks);
            (
                breaks,
                build.select(later_sequence, zero, first_offset),
                build.with_number(SUB, lanes, k - 1),
            )
        }
        Splitter::Words(_) => {
            let (pair, second) =
                (build.place(lanes, 1, POSITION), build.cast(second_byte, POSITION));
            let (end, length) = (build.or(pair, second), build.cast(record[1], POSITION));
            (zero, first_offset, build.binary(SUB, end, length))
        }
    };
    [input, build.binary(ADD, first_row, rows), build.binary(ADD, base, offset)]
}
