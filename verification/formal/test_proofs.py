"""Each proof holds, reaches its covers, and fails for a block that was broken on purpose."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import pytest
from prover import Bench, Edit, Unproved, prove, reaches, refute


def fifo(**parameters: int) -> Bench:
    return Bench("fifo_proof", parameters)


def shuffle(**parameters: int) -> Bench:
    return Bench("shuffle_proof", parameters)


def opener(*edits: Edit, **parameters: int) -> Bench:
    return Bench("opener_proof", parameters, edits, ["free_cipher"])


def cipher(units: int) -> Bench:
    return Bench("cipher_proof", {"AES_UNITS": units})


def barrier(word_bits: int, bit_bits: int) -> Bench:
    size = f"WORD_BITS = {word_bits}, BIT_BITS = {bit_bits}"
    shrink = Edit("gf_barrier", "WORD_BITS = 10, BIT_BITS = 5", size)
    return Bench("barrier_proof", {"MOST": 1 << word_bits + bit_bits}, [shrink])


MARKS, REGISTERS = Bench("marks_proof"), Bench("registers_proof")
PROOFS = [
    *(fifo(DEPTH=depth, EARLY=early) for depth in (4, 32) for early in (0, 1)),
    shuffle(LANES=2, BANKS=2, DEPTH=2),
    opener(AES_UNITS=14),
    cipher(3),
    barrier(1, 1),
    MARKS,
    REGISTERS,
]
LONG_PROOFS = [
    shuffle(LANES=3, BANKS=4, DEPTH=4, KEY_BITS=3, SEALED=1),
    opener(AES_UNITS=1),
]

# Traces are searched in small blocks: the real RAMs take hundreds of cycles to clear.
FIFO = fifo(DEPTH=4, WIDTH=2)
SHUFFLE = shuffle(LANES=2, BANKS=2, DEPTH=2)
OPENER = opener(Edit("gf_frame_buffer", "ADDRESS_BITS = 9", "ADDRESS_BITS = 2"))
CIPHER = cipher(14)
BARRIER = barrier(1, 1)
SMALL_MARKS = replace(
    MARKS, edits=[Edit("gf_barrier", "WORD_BITS = 10", "WORD_BITS = 1")]
)
CYCLES = 150


def broken(bench: Bench, block: str, old: str, new: str) -> Bench:
    return replace(bench, edits=[*bench.edits, Edit(f"gf_{block}", old, new)])


# The first mutant of each bench runs in scripts/test, and the others in scripts/long-tests.
MUTANTS = {
    "a full queue is overwritten": broken(
        FIFO, "fifo", "!count_q[ADDRESS_BITS]", "1'b1"
    ),
    "a waiting item is dropped": broken(
        FIFO, "fifo", "(out_valid_o && !out_ready_i)", "1'b0"
    ),
    "a bank takes from the wrong lane": broken(
        SHUFFLE, "shuffle", "(lane_q)", "(lane)"
    ),
    "a pair goes to the wrong bank": broken(SHUFFLE, "shuffle", "(hash &", "(~hash &"),
    "one lane's room counts for all": broken(
        SHUFFLE, "shuffle", "&lane_room", "|lane_room"
    ),
    "a frame leaves whatever its tag": broken(
        OPENER, "frame_opener", "(matched_q &&", "(checked_q &&"
    ),
    "a tag's top bit is not compared": broken(
        OPENER,
        "frame_opener",
        "computed_tag == tag_o",
        "computed_tag[126:0] == tag_o[126:0]",
    ),
    "the next tag comes too soon": broken(
        OPENER, "frame_opener", "TAG && !checking_q", "TAG"
    ),
    "the buffer lets all through": broken(
        OPENER, "frame_buffer", "release_i && !", "!"
    ),
    "a key passes for a tag": broken(
        CIPHER, "gcm_siv", "purpose == TAG", "purpose != TEXT"
    ),
    "the barrier releases one early": broken(
        BARRIER, "barrier", "== 16'd1", "<= 16'd2"
    ),
    "a mark erases its neighbours": broken(BARRIER, "barrier", "word_q | mark", "mark"),
    "the marks outlive a task": broken(BARRIER, "barrier", "<= highest_q", "<= '0"),
    "a read is never answered": broken(
        REGISTERS, "lite_slave", "<= asked_q &&", "<= asked_q && !filled_q &&"
    ),
}
FIRSTS = {mutant.top: fault for fault, mutant in reversed(MUTANTS.items())}.values()


def cases(quick: Iterable[object], slow: Iterable[object]) -> list[object]:
    return [*quick, *(pytest.param(case, marks=pytest.mark.long) for case in slow)]


@pytest.mark.parametrize("bench", cases(PROOFS, LONG_PROOFS), ids=str)
def test_proof_holds(bench: Bench, tmp_path: Path) -> None:
    prove(bench, tmp_path)


@pytest.mark.parametrize(
    "bench", [FIFO, SHUFFLE, OPENER, CIPHER, BARRIER, SMALL_MARKS, REGISTERS], ids=str
)
def test_covers_are_reached(bench: Bench, tmp_path: Path) -> None:
    assert bench.covers()
    assert [
        name for name in bench.covers() if not reaches(bench, tmp_path, CYCLES, name)
    ] == []


@pytest.mark.parametrize(
    "fault", cases(FIRSTS, (it for it in MUTANTS if it not in FIRSTS))
)
def test_mutant_is_refuted(fault: str, tmp_path: Path) -> None:
    assert refute(MUTANTS[fault], tmp_path, CYCLES)


@pytest.mark.parametrize(
    "mutant",
    cases(
        [
            broken(MARKS, "barrier", "word_q | mark", "mark"),
            MUTANTS["a read is never answered"],
        ],
        [
            MUTANTS["a full queue is overwritten"],
            MUTANTS["a pair goes to the wrong bank"],
            broken(opener(), "frame_opener", "(matched_q &&", "(checked_q &&"),
        ],
    ),
    ids=str,
)
def test_mutant_has_no_proof(mutant: Bench, tmp_path: Path) -> None:
    with pytest.raises(Unproved):
        prove(mutant, tmp_path)
