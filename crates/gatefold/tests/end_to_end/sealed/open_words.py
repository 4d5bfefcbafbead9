"""Opens a sealed word count by the manual alone.

It follows docs/reference/format.md and docs/internals/worker.md.

Usage: open_words.py RESULTS KEY_FILE
"""

import hashlib
import json
import struct
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from cryptography.hazmat.primitives.ciphers.aead import AESGCMSIV
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF


def frames(
    stream: bytes, cipher: AESGCMSIV, name: bytes, link: bytes
) -> Iterator[bytes]:
    at, index, last = 0, 0, 0
    while not last:
        header, tag = stream[at : at + 16], stream[at + 16 : at + 32]
        length, last = struct.unpack("<HB", header[12:15])
        assert header == name + struct.pack("<IHBB", index, length, last, 0)
        assert length == 4096 and last in (0, 1) or 0 < length < 4096 and last == 1
        text, end = stream[at + 32 : at + 32 + length], at + 32 + length + -length % 16
        assert stream[at + 32 + length : end] == bytes(-length % 16)
        yield cipher.decrypt(name + bytes(4), text + tag, header + link)
        at, index, link = end, index + 1, tag
    assert at == len(stream)


def count(output: bytes, counts: Counter[bytes]) -> None:
    """Entries are padded to 8 bytes. A pair is a word in 16 bytes and its count in 6."""
    at, text = 0, b""
    while output[at] != 3:
        if output[at] == 1:
            word, size = output[at + 1 : at + 17].rstrip(b"\0"), 23
            counts[word] += int.from_bytes(output[at + 17 : at + size], "little")
        else:
            size = 8 + output[at + 1]
            text += output[at + 8 : at + size]
        at += size + -size % 8
    counts.update(word for word in text.split(b"\0") if word)


owner = json.loads(Path(sys.argv[2]).read_text())
job, key, salt = (bytes.fromhex(owner[field]) for field in ("job", "key", "salt"))
cipher = AESGCMSIV(HKDF(SHA256(), 32, salt, b"gatefold 1 output").derive(key))
current = owner["rounds"][-1]
counts: Counter[bytes] = Counter()
for task, tag in enumerate(map(bytes.fromhex, current["tags"])):
    result = Path(sys.argv[1], f"{current['number']}-{task}").read_bytes()
    assert hashlib.sha256(job + tag + result[:-32]).digest() == result[-32:]
    name = struct.pack("<BBHI", 5, 0, current["number"], task)
    count(b"".join(frames(result[:-32], cipher, name, tag)), counts)
rows = sorted(counts.items(), key=lambda row: (-row[1], row[0]))
sys.stdout.buffer.write(b"word\tcount\n" + b"".join(b"%s\t%d\n" % row for row in rows))
