"""Lines to a real RabbitMQ whose queues are not ready."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial

import pytest

from shared.broker import lines
from shared.errors import SystemFault
from shared.messages import OVERRIDE_KEY

LINES = 12


def send_or_listen(url, number):
    """Returns what it heard. The override queue is declared last, so it is the youngest."""
    time.sleep(number * 0.004)
    with closing(lines.line_to(url)) as line:
        if number % 3 == 0:
            return line.publish([(OVERRIDE_KEY, b"%d" % number)])
        with line.receive([OVERRIDE_KEY], 0.01) as delivery:
            return delivery and delivery.body


def test_lines_that_open_together_on_a_new_broker_meet_no_fault_and_lose_nothing(rabbitmq):
    for _ in range(30):  # the race is lost in some rounds only
        with rabbitmq.vhost() as url, ThreadPoolExecutor(LINES) as pool, closing(lines.line_to(url)) as line:
            heard = set(pool.map(partial(send_or_listen, url), range(LINES)))
            while not heard >= {b"0", b"3", b"6", b"9"}:
                with line.receive([OVERRIDE_KEY], 10) as delivery:
                    assert delivery, heard
                    heard.add(delivery.body)


def test_a_queue_that_keeps_refusing_messages_is_a_fault(rabbitmq, broker_url, monkeypatch):
    monkeypatch.setattr(lines, "QUEUE_START_SECONDS", 0.3)
    vhost = broker_url.rpartition("/")[2]
    full = {"durable": True, "arguments": {"x-max-length": 0, "x-overflow": "reject-publish"}}
    with closing(lines.line_to(broker_url)) as line:
        line.connect()
        rabbitmq.api(f"queues/{vhost}/full", "PUT", full)
        rabbitmq.api(f"bindings/{vhost}/e/offair/q/full", "POST", {"routing_key": "full"})

        with pytest.raises(SystemFault, match=r"the broker .* cannot be used \(MessageNacked\)"):
            line.publish(("full", body) for body in [b"{}"])
