"""Routes the events that workers log to the round that they belong to.

A Dask client has one handler for a topic, and several runs may share a client. A topic
for each run would leak, as the scheduler never forgets one.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from distributed import Client

TOPIC = "gatefold"

#: The message that an attempt logs on its worker when it starts or ends.
Event = dict[str, Any]

#: The listeners, by the client's id and the round's token.
_listeners: dict[tuple[str, object], Callable[[Event], None]] = {}


@contextmanager
def listening(
    client: Client, token: str, listener: Callable[[Event], None]
) -> Iterator[None]:
    _listeners[client.id, token] = listener
    try:
        yield
    finally:
        del _listeners[client.id, token]


def subscribe(client: Client) -> None:
    client.subscribe_topic(TOPIC, partial(_on_event, client.id))


def _on_event(client_id: str, stamped: tuple[float, Event]) -> None:
    event = stamped[1]
    if listener := _listeners.get((client_id, event.get("token"))):
        listener(event)
