"""The workers' traffic, through kombu. A line is one thread's connection."""

import threading
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, TypeVar

import kombu
from amqp.exceptions import AMQPError, InternalError, MessageNacked, NotFound
from amqp.method_framing import frame_handler
from kombu.exceptions import KombuError
from kombu.utils.functional import retry_over_time

from shared.broker import is_embedded
from shared.errors import SystemFault
from shared.logs import printable
from shared.messages import EXCHANGE, OVERRIDE_KEY, Stage

DEAD_LETTERS = "offair.dead"
TIMEOUT_SECONDS = 10
QUEUE_START_SECONDS = 5

T = TypeVar("T")

_CONTENT_HEADER = 2
_FAULTS = (OSError, AMQPError, MessageNacked, KombuError)
_SIGNS_OF_STARTING = (NotFound, MessageNacked, InternalError)  # on declaring, publishing and consuming
_exchange = kombu.Exchange(EXCHANGE, "direct", durable=True)
_QUORUM = {"x-queue-type": "quorum"}
_DEAD_LETTERING = {"x-dead-letter-exchange": "", "x-dead-letter-routing-key": DEAD_LETTERS}
_queues = {
    key: kombu.Queue(f"offair.{key}", _exchange, str(key), queue_arguments=_QUORUM | _DEAD_LETTERING)
    for key in (*Stage, OVERRIDE_KEY)
}


class _NotReady(SystemFault):
    """The broker answers, but a queue does not."""


@dataclass
class Delivery:
    body: bytes
    set_aside: bool = False  # set this to send it to the dead-letter queue


class Line(ABC):
    """It connects when first used, and again after any fault: a late confirm could be taken for the next."""

    def __init__(self, url: str) -> None:
        self._url = url
        self._connection: Any = None

    def connect(self) -> None:
        self._once_ready(lambda _connection: None)

    def publish(self, messages: Iterable[tuple[str, bytes]]) -> None:
        """Send each body under its routing key, and wait until the broker has it."""
        unconfirmed = deque(messages)

        def send(connection: Any) -> None:
            producer = kombu.Producer(connection.default_channel, _exchange, auto_declare=False)
            while unconfirmed:
                key, body = unconfirmed[0]
                self._send(producer, str(key), body)
                unconfirmed.popleft()

        self._once_ready(send)

    @contextmanager
    def receive(self, keys: Sequence[str], seconds: float) -> Iterator[Delivery | None]:
        """The next message, if one comes in time. It is acknowledged if the block ends well."""
        message = self._once_ready(lambda connection: self._next(connection, keys, seconds))
        if message is None:
            yield None
            return
        delivery = Delivery(message.body.encode() if isinstance(message.body, str) else bytes(message.body))
        try:
            yield delivery
        except BaseException:
            self.close()
            raise
        # The message has had its effect, and a second delivery would have none.
        with suppress(SystemFault), self._connected():
            self._settle(message, delivery.set_aside)

    def close(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            with suppress(*_FAULTS):
                connection.collect(socket_timeout=1)

    def _once_ready(self, use: Callable[[Any], T]) -> T:
        """While RabbitMQ starts a quorum queue for one client, others can see it but not yet use it."""

        def attempt() -> T:
            with self._connected() as connection:
                return use(connection)

        pauses = {"interval_start": 0.1, "interval_step": 0.2, "interval_max": 1}
        result: T = retry_over_time(attempt, _NotReady, timeout=QUEUE_START_SECONDS, **pauses)
        return result

    @contextmanager
    def _connected(self) -> Iterator[Any]:
        try:
            if self._connection is None:
                self._open()
            yield self._connection
        except _FAULTS as error:
            self.close()
            cause = printable(error) or type(error).__name__
            fault = _NotReady if isinstance(error, _SIGNS_OF_STARTING) else SystemFault
            raise fault(
                f"the broker {printable(self._url)} cannot be used ({cause}); check it and the broker setting"
            ) from None

    def _open(self) -> None:
        # No heartbeats, since a thread is deaf during a job; TCP keep-alive finds a dead peer.
        limits = {"read_timeout": 30, "write_timeout": 30}
        options = {"confirm_publish": True, "frame_handler": _without_properties, **limits}
        self._connection = kombu.Connection(self._url, connect_timeout=5, transport_options=options)
        channel = self._connection.ensure_connection(max_retries=0).default_channel
        for queue in (kombu.Queue(DEAD_LETTERS, queue_arguments=_QUORUM), *_queues.values()):
            queue(channel).declare()

    @abstractmethod
    def _send(self, producer: Any, key: str, body: bytes) -> None: ...

    @abstractmethod
    def _next(self, connection: Any, keys: Sequence[str], seconds: float) -> Any: ...

    @abstractmethod
    def _settle(self, message: Any, set_aside: bool) -> None: ...


class RabbitLine(Line):
    """It consumes only while it waits, so that no message sits behind a long job or times out."""

    def _open(self) -> None:
        self._consuming: Any = None
        self._arrived: list[Any] = []
        super()._open()

    def _send(self, producer: Any, key: str, body: bytes) -> None:
        content = {"content_type": "application/json", "content_encoding": "utf-8"}
        limits = {"timeout": TIMEOUT_SECONDS, "confirm_timeout": TIMEOUT_SECONDS}
        producer.publish(body, key, delivery_mode=2, mandatory=True, **content, **limits)

    def _next(self, connection: Any, keys: Sequence[str], seconds: float) -> Any:
        if self._consuming is None:
            self._consuming = connection.channel()
            self._consuming.basic_qos(0, 1, False)
            for key in keys:
                self._consuming.basic_consume(_queues[key].name, callback=self._arrived.append)
        if not self._arrived:
            with suppress(TimeoutError):
                connection.drain_events(timeout=seconds)
        return self._arrived[0] if self._arrived else None

    def _settle(self, message: Any, set_aside: bool) -> None:
        channel, self._consuming = self._consuming, None
        channel.basic_cancel(message.delivery_info["consumer_tag"])
        if set_aside:
            channel.basic_reject(message.delivery_tag, requeue=False)
        else:
            channel.basic_ack(message.delivery_tag)
        channel.close()  # hands back whatever else it was sent
        self._arrived.clear()


class MemoryLine(Line):
    """kombu's memory transport would poll, so publishing wakes the threads that wait."""

    _news = threading.Condition()

    def _open(self) -> None:
        with self._news:
            super()._open()

    def _send(self, producer: Any, key: str, body: bytes) -> None:
        with self._news:
            producer.publish(body, key, content_type="application/json", content_encoding="utf-8")
            self._news.notify_all()

    def _next(self, connection: Any, keys: Sequence[str], seconds: float) -> Any:
        deadline = time.monotonic() + seconds
        with self._news:
            while True:
                for key in keys:
                    if message := connection.default_channel.basic_get(_queues[key].name, no_ack=True):
                        return message
                if not self._news.wait(deadline - time.monotonic()):
                    return None

    def _settle(self, message: Any, set_aside: bool) -> None:
        """Nothing to do: the message left its queue when it was taken."""


def _without_properties(connection: Any, callback: Any) -> Callable[[tuple[int, int, bytes]], Any]:
    """offair reads none, and one that py-amqp cannot decode would block its queue for ever."""
    handle = frame_handler(connection, callback)

    def on_frame(frame: tuple[int, int, bytes]) -> Any:
        kind, channel, payload = frame
        # A content header is a class, a weight and a size, then flags that announce the properties.
        return handle((kind, channel, payload[:12] + bytes(2)) if kind == _CONTENT_HEADER else frame)

    return on_frame


def line_to(url: str) -> Line:
    return MemoryLine(url) if is_embedded(url) else RabbitLine(url)
