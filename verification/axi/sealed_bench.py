"""The same models load a job into a sealed `gatefold_board` and run its task."""

import json
from hashlib import sha256
from pathlib import Path
from typing import Any

import cocotb
from cocotb.triggers import RisingEdge
from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey
from cryptography.hazmat.primitives.serialization import load_pem_private_key
from host import Host

SLOT_BYTES = 256


def in_words(data: bytes) -> list[int]:
    return [
        int.from_bytes(data[at : at + 4], "little") for at in range(0, len(data), 4)
    ]


async def write_identity(dut: Any) -> None:
    """Writes the private key in the layout that gf_key_store describes."""
    key = load_pem_private_key(Path("device/identity.key").read_bytes(), None)
    assert isinstance(key, RSAPrivateKey)
    secret = key.private_numbers()
    upper, lower = divmod(secret.public_numbers.n, 1 << key.key_size // 2)
    numbers = [lower, upper, secret.p, secret.q, secret.dmp1, secret.dmq1, secret.iqmp]
    words = [
        *in_words(b"".join(it.to_bytes(SLOT_BYTES, "little") for it in numbers)),
        key.key_size,
    ]
    for at, word in enumerate(words, 1):
        dut.identity_valid_i.value = 1
        dut.identity_data_i.value = word
        dut.identity_last_i.value = at == len(words)
        await RisingEdge(dut.aclk)
    dut.identity_valid_i.value = 0


def only_file_in(folder: str) -> bytes:
    [file] = Path("bundle", folder).iterdir()
    return file.read_bytes()


def checksum(result: bytes) -> bytes:
    """The checksum that a host appends to a result. Bytes 16 to 32 of a task are its tag."""
    job = bytes.fromhex(json.loads(Path("bundle/manifest.json").read_text())["job"])
    return sha256(job + only_file_in("tasks")[16:32] + result).digest()


@cocotb.test(timeout_time=50, timeout_unit="ms")
async def a_job_is_loaded_and_its_task_run(dut: Any) -> None:
    dut.identity_valid_i.value = 0
    host = Host(dut)
    await host.power_up()
    await write_identity(dut)

    *words, last = in_words(only_file_in("keys") + only_file_in("designs"))
    for word in words:
        await host.write("load_word", data=word)
        await host.until("load_room")
    await host.write("load_end", data=last)
    assert (await host.until("loaded", "load_rejected"))["loaded"]
    await host.until("idle")

    # Pauses start only now, as they would wake Python in each cycle of the unwrap.
    host.pause_at_random()
    task = only_file_in("tasks") + only_file_in("splits")
    Path("results").mkdir()
    result = await host.task(task, 1024)
    Path("results/0-0").write_bytes(result + checksum(result))

    forged = task[:-40] + bytes([task[-40] ^ 1]) + task[-39:]
    await host.give_input(host.memory.allocate(forged), len(forged), True)
    await host.until("rejected")
