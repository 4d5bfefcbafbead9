"""Text for a word count, and a reader of the worker's output.

The reader is written from docs/internals/worker.md.
"""

import random
import re
from collections import Counter
from dataclasses import dataclass

PAIR, TEXT, REGISTER = 1, 2, 3
KEY_BYTES, NUMBER_BYTES = 16, 6
ERRORS, RECORDS, EVICTIONS = 0, 4, 8


@dataclass
class Result:
    counts: Counter[bytes]
    registers: dict[int, int]


def prose(size: int) -> bytes:
    """Words of both cases, some too long for a key. The last may be cut."""
    lengths = [random.choice([1, 2, 3, 5, 8, 16, 17, 40]) for _ in range(200)]
    words = [bytes(random.choices(b"abcXYZ", k=length)) for length in lengths]
    chosen = random.choices(words, [1 / rank for rank in range(1, 201)], k=size)
    return b"".join(word + random.choice([b" ", b", ", b"\n"]) for word in chosen)[
        :size
    ]


def count(text: bytes) -> Counter[bytes]:
    return Counter(re.findall(rb"[a-z]+", text.lower()))


def decode(stream: bytes, beat_bytes: int) -> Result:
    result, long_words, at = Result(Counter(), {}), b"", 0

    def take(size: int) -> bytes:
        nonlocal at
        at += size
        assert at <= len(stream), "the output ends inside an entry"
        return stream[at - size : at]

    def number(size: int) -> int:
        return int.from_bytes(take(size), "little")

    while at < len(stream):
        tag = number(1)
        if tag == PAIR:
            key = take(KEY_BYTES).rstrip(b"\0")
            result.counts[key] += number(NUMBER_BYTES)
        elif tag == TEXT:
            size, _offset = number(1), number(NUMBER_BYTES)
            long_words += take(size)
        else:
            assert tag == REGISTER, f"no entry has the tag {tag}"
            index = number(1)
            result.registers[index] = number(NUMBER_BYTES)
        assert number(-at % beat_bytes) == 0, "padding is not zero"
    result.counts.update(word for word in long_words.split(b"\0") if word)
    return result


def check(stream: bytes, beat_bytes: int, text: bytes) -> Result:
    """Asserts that the output is the word count of the text, and returns it decoded."""
    result, expected = decode(stream, beat_bytes), count(text)
    assert result.counts == expected
    assert (result.registers[ERRORS], result.registers[RECORDS]) == (
        0,
        expected.total(),
    )
    return result
