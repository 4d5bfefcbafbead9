"""The tests run the `gatefold` that `cargo test` built."""

from collections.abc import Iterator
from pathlib import Path

import pytest
from harness import Harness


@pytest.fixture
def harness(tmp_path: Path) -> Iterator[Harness]:
    """A harness that has not started a cluster."""
    harness = Harness(tmp_path)
    yield harness
    harness.close()


@pytest.fixture(scope="session")
def session_cluster(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Harness]:
    harness = Harness(tmp_path_factory.mktemp("cluster"))
    try:
        harness.start_scheduler()
        harness.start_workers(near={}, far={"shared_storage": "false"})
        yield harness
    finally:
        harness.close()


@pytest.fixture
def cluster(session_cluster: Harness) -> Harness:
    """A cluster of two CPU workers: only `near` shares the client's storage."""
    session_cluster.reset()
    return session_cluster
