"""Separate workers on PostgreSQL and RabbitMQ, while nothing is out of order."""

import json
import signal
import subprocess
from contextlib import ExitStack
from functools import partial

from tests.support import faults
from tests.support.airtime import Airtime
from tests.support.cluster import (
    SHOWS,
    STAGES,
    Cluster,
    configure_radio,
    configure_television,
    contents,
    health,
    radio_day,
    television_day,
)
from tests.support.processes import free_port, request
from tests.support.station import statuses


def test_five_workers_import_radio_by_an_airtime_schedule(radio, cluster, postgres):
    with postgres.database() as schedule, ExitStack() as cleanup:
        airtime = Airtime(schedule)
        for name, start, end in SHOWS:
            airtime.add_show(name, radio.at(start), radio.at(end))
        configure_radio(radio, schedule={"airtime": schedule})
        workers = [radio.start("worker", stage, stderr=subprocess.PIPE, text=True) for stage in STAGES]
        for worker in workers:
            cleanup.enter_context(worker)
            cleanup.callback(worker.kill)
        cluster.wait_until(cluster.is_set_up)

        radio_day().drop(radio)

        cluster.assert_ends_as(radio_day().outcomes[0])
        for broadcast, (_, start, end) in zip(radio.report()["broadcasts"], SHOWS, strict=True):
            radio.assert_aired(broadcast, start, end)
        for worker in workers:
            worker.terminate()
            assert "warning" not in worker.communicate()[1]
            assert worker.returncode == 0
        assert list(cluster.temporary.iterdir()) == []


def test_television_follows_an_override_that_was_published(tv, postgres_url, broker_url):
    day = television_day()
    configure_television(tv)
    with Cluster(tv, postgres_url, broker_url) as cluster:
        cluster.start([stage for stage in STAGES if stage != "classification"])
        day.drop(tv, 0)
        cluster.output("override", "accept", "ABC", tv.day)
        cluster.wait_until(lambda: cluster.waiting("offair.override") == 1)
        cluster.start(["classification"])
        cluster.assert_ends_as(day.outcomes[0])
        day.drop(tv, 1)
        cluster.assert_ends_as(day.outcomes[1])

        (loser,) = tv.root.glob("recycle/**/loose.ts")
        assert "warning" not in tv.offair("override", "replace", "ABC", tv.day, loser).stderr
        cluster.assert_ends_as(day.outcomes[0])

        undo = {"id": "from a script", "action": "undo", "channel": "ABC", "when": tv.day}
        cluster.publish("override", json.dumps(undo), json.dumps(undo))
        cluster.assert_ends_as(day.outcomes[1])
        assert len(cluster.query("SELECT 1 FROM override")) == 3


def test_two_runs_at_once_share_the_work(radio, cluster):
    radio_day().drop(radio)

    runs = [cluster.command("run") for _ in range(2)]

    assert [run.wait() for run in runs] == [0, 0]
    cluster.assert_ends_as(radio_day().outcomes[0])


def test_serve_does_the_work_of_all_five(radio, cluster):
    configure_radio(radio, general={"sweep": "1h"})
    port = free_port()
    serve = cluster.command("serve", "--port", free_port(), "--metrics-port", port)
    cluster.wait_until(
        lambda: b"\noffair_database_up 1" in request(port, "/metrics")[1] and cluster.is_idle()
    )

    radio_day().drop(radio)  # with no sweep to come, only file events can find it

    cluster.assert_ends_as(radio_day().outcomes[0])
    assert request(port, "/health") == (200, b"ok\n")
    serve.send(signal.SIGTERM)
    assert serve.wait() == 0


def test_several_workers_of_each_stage_do_everything_once(radio, cluster):
    cluster.start([*STAGES, *STAGES, "discovery"], [faults.send_everything_twice])

    radio_day().drop(radio)

    cluster.assert_ends_as(radio_day().outcomes[0])
    for action, count in (("found", 3), ("imported", 3), ("archived", 2), ("filed", 4)):
        assert len(cluster.query(f"SELECT 1 FROM event WHERE action = '{action}'")) == count, action


def start_a_long_job(radio, cluster, given=()):
    """Returns the workers, one of which is in the middle of the job."""
    faults.hold_encoding(radio)
    radio_day().drop(radio)
    workers = cluster.start(given=given)
    cluster.wait_until((radio.root / ".entered").exists)
    return workers


def test_sigterm_hands_the_job_back(radio, cluster):
    workers = start_a_long_job(radio, cluster)

    for worker in reversed(workers):
        worker.send(signal.SIGTERM)

    assert [worker.wait() for worker in workers] == [0] * len(workers)
    assert cluster.query("SELECT 1 FROM job WHERE token != '' OR deaths + crashes + faults > 0") == []
    assert not cluster.is_idle()
    (radio.root / ".gate").unlink()
    cluster.output("run")
    cluster.assert_ends_as(radio_day().outcomes[0])


def test_a_job_outlasts_its_lease_and_the_consumer_timeout(radio, cluster, rabbitmq):
    with faults.consumer_timeout(rabbitmq, milliseconds=4000), cluster.channel() as dawdler:
        start_a_long_job(radio, cluster, [partial(faults.constants, {"shared.db.jobs.LEASE": 3_000_000})])
        long_jobs = "SELECT token FROM job WHERE token != '' AND kind IN ('compose', 'render')"
        cluster.wait_until(lambda: cluster.query(long_jobs))
        # A client that keeps a message in hand shows when the timeout has struck.
        dawdler.queue_declare("held", durable=True, arguments={"x-queue-type": "quorum"})
        dawdler.basic_consume("held", lambda *_: None)
        dawdler.basic_publish("", "held", b"")
        cluster.wait_until(lambda: dawdler.is_closed)

    (radio.root / ".gate").unlink()

    cluster.assert_ends_as(radio_day().outcomes[0])
    assert "warning" not in cluster.log()


def test_bad_messages_are_set_aside_once_and_listed(radio, cluster):
    workers = cluster.start()
    bad = [b"", b"not JSON", b"\xff\0", b"[" * 5000, b'{"job": -1, "id": 1}', b" " * 2_000_000]
    keys = ("override", "archiving")
    for key in keys:
        cluster.publish(key, *bad)
        # Its properties cannot be decoded.
        cluster.publish(key, b"odd", content_type=b"\xff")
    cluster.publish("metadata", b'{"job": 123456789}')  # as if it were done long ago
    hopeless = {"id": "nul\0", "action": "dismiss", "channel": "no\0such", "when": "never"}
    cluster.publish("override", json.dumps(hopeless))
    radio_day().drop(radio)

    cluster.wait_for("complete", "complete")
    cluster.wait_until(lambda: cluster.waiting("offair.dead") == len(keys) * (len(bad) + 1))
    cluster.wait_until(lambda: cluster.query("SELECT 1 FROM override"))

    problems = cluster.report()["problems"]
    assert len(problems) == len(bad) + 2
    assert any("2000000 bytes, and the limit is 65536" in problem["reason"] for problem in problems)
    assert cluster.waiting("offair.override") == 0
    assert {health(worker) for worker in workers} == {(200, b"ok\n")}
    cluster.output("ack", *(problem["path"] for problem in problems))
    cluster.assert_ends_as(radio_day().outcomes[0])


def test_a_job_whose_ffmpeg_hangs_is_parked_until_retry(radio, cluster):
    faults.wrap_ffmpeg(radio, 'case "$*" in *mp3lame*) [ -e .hang ] && exec sleep 600;; esac')
    (radio.root / ".hang").touch()
    radio_day().drop(radio)
    cluster.start(given=[partial(faults.constants, {"shared.media.ffmpeg.STALL_SECONDS": 0.75})])

    cluster.wait_until(
        lambda: len(cluster.query("SELECT 1 FROM job WHERE parked")) == 2 and cluster.is_idle()
    )

    report = cluster.report()
    assert statuses(report) == ["failed", "failed"]
    assert any("ffmpeg hung" in problem["reason"] for problem in report["problems"])
    assert not any("_imported" in path for path in contents(radio))
    (radio.root / ".hang").unlink()
    assert "2 queued" in cluster.output("retry")
    cluster.assert_ends_as(radio_day().outcomes[0])
