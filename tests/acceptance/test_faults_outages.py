"""Servers and disks that fail, and come back. Each case ends as an undisturbed run does."""

import json
import shutil
from functools import partial

import pytest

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
    leftovers,
    on_other_file_system,
    radio_day,
    television_day,
)
from tests.support.processes import request, wait_until
from tests.support.station import sha256, statuses


def wait_for_health(workers, status):
    wait_until(
        lambda: {health(worker)[0] for worker in workers} == {status}, 20, lambda: list(map(health, workers))
    )


def wait_for_error(cluster, words):
    cluster.wait_until(lambda: any(words in error for error in cluster.query("SELECT error FROM job")))


def everything(station):
    """Hidden files and empty folders too."""
    paths = (path for folder in station.root.glob("[!.]*") for path in (folder, *folder.rglob("*")))
    return {path: path.is_file() and sha256(path) for path in paths}


def test_workers_outlive_a_restart_of_the_database(radio, cluster, postgres):
    faults.hold_encoding(radio)
    radio_day().drop(radio)
    workers = cluster.start()
    cluster.wait_until((radio.root / ".entered").exists)

    postgres.stop()
    (radio.root / ".gate").unlink()
    workers.append(cluster.worker("discovery"))
    accept = {"id": "1", "action": "accept", "channel": "rabe", "when": radio.when(0)}
    cluster.publish("override", json.dumps(accept))
    wait_for_health(workers, 503)
    assert b"offair_database_up 0" in request(workers[0].port, "/metrics")[1]
    assert "the database cannot be used" in cluster.output("run", exits=1)
    postgres.start()
    cluster.reconnect()

    wait_for_health(workers, 200)
    cluster.wait_until(lambda: cluster.query("SELECT handled FROM override") == [True])
    cluster.assert_ends_as(radio_day().outcomes[0])


def test_workers_outlive_a_restart_of_the_broker(radio, cluster, rabbitmq):
    faults.hold_encoding(radio)
    radio_day().drop(radio)
    workers = cluster.start()
    cluster.wait_until((radio.root / ".entered").exists)

    rabbitmq.stop()
    (radio.root / ".gate").unlink()
    workers.append(cluster.worker("archiving"))
    wait_for_health(workers, 503)
    assert b"offair_broker_up 0" in request(workers[0].port, "/metrics")[1]
    assert "the broker" in cluster.output("run", exits=1)
    assert "the override is stored" in cluster.output("override", "accept", "rabe", radio.when(0))
    rabbitmq.start()

    wait_for_health(workers, 200)
    cluster.assert_ends_as(radio_day().outcomes[0])
    assert cluster.query("SELECT handled FROM override") == [True]
    assert "guest:guest" not in cluster.log()


def test_purged_and_deleted_queues_lose_no_work(radio, cluster):
    radio_day().drop(radio)
    cluster.start(["discovery"])

    for stage in STAGES[1:]:
        cluster.wait_until(partial(cluster.waiting, f"offair.{stage}"))
        with cluster.channel() as channel:
            channel.queue_purge(f"offair.{stage}")
        cluster.start([stage])
    with cluster.channel() as channel:
        for stage in STAGES:
            channel.queue_delete(f"offair.{stage}")

    cluster.assert_ends_as(radio_day().outcomes[0])


def test_a_full_disk_only_delays_the_work(radio, cluster):
    flag = radio.root / ".full"
    faults.wrap_ffmpeg(
        radio, 'case "${!#}" in */work/*) [ -e .full ] && set -- -y "${@:1:$#-1}" /dev/full;; esac'
    )
    cluster.start(given=[partial(faults.full_disk, radio.root / "archive", flag)])
    cluster.wait_until(lambda: cluster.query("SELECT 1 FROM root"))
    flag.touch()

    radio_day().drop(radio)

    wait_for_error(cluster, "No space left on device")
    cluster.wait_until(lambda: cluster.query("SELECT 1 FROM job WHERE faults > 4"))
    assert any("No space left" in problem["reason"] for problem in cluster.report()["problems"])
    assert contents(radio, ["archive"]).items() <= radio_day().outcomes[0].items()
    flag.unlink()
    cluster.assert_ends_as(radio_day().outcomes[0])


def test_a_copy_that_fills_the_disk_keeps_its_source(tv, postgres_url, broker_url):
    day, flag = television_day(), tv.root / ".full"
    configure_television(tv)
    with on_other_file_system(tv, "archive"), Cluster(tv, postgres_url, broker_url) as cluster:
        cluster.output("run")
        flag.touch()
        day.drop(tv)
        before = contents(tv)
        fault = partial(faults.full_disk, (tv.root / "archive"), flag)

        assert "No space left on device" in cluster.output("run", exits=1, given=[fault])

        assert (contents(tv), leftovers(tv)) == (before, [])
        flag.unlink()
        cluster.output("run", given=[fault])
        cluster.assert_ends_as(day.outcomes[0])


@pytest.mark.parametrize("folder", ["archive", "recycle"])
def test_nothing_is_written_moved_or_deleted_while_a_disk_is_unmounted(tv, postgres_url, broker_url, folder):
    day = television_day()
    configure_television(tv)
    with Cluster(tv, postgres_url, broker_url) as cluster:
        day.drop(tv, 0)
        cluster.output("run")
        (tv.root / folder).rename(tv.root / "away")
        (tv.root / folder).mkdir()
        day.drop(tv, 1)
        before = everything(tv)

        assert "may be unmounted" in cluster.output("run", exits=1)
        cluster.start()
        cluster.wait_until(lambda: cluster.query("SELECT 1 FROM job WHERE faults > 4"))

        assert any("may be unmounted" in problem["reason"] for problem in cluster.report()["problems"])
        assert everything(tv) == before
        (tv.root / "away").replace(tv.root / folder)
        cluster.assert_ends_as(day.outcomes[1], ("archive", "inbox", "recycle"))


@pytest.mark.parametrize("leaves_mount_point", [False, True])
def test_an_inbox_may_vanish_before_and_after_its_files_have_served(radio, cluster, leaves_mount_point):
    (outcome,) = radio_day().outcomes

    def unmount():
        (radio.root / "main").rename(radio.root / "away")
        if leaves_mount_point:
            (radio.root / "main").mkdir()
            cluster.wait_until(lambda: not cluster.query("SELECT 1 FROM file WHERE location LIKE '%/main/%'"))
        else:
            wait_for_error(cluster, "cannot be read")

    def let_the_workers_try():
        cluster.wait_until(lambda: not cluster.query("SELECT 1 FROM job WHERE error = '' AND kind != 'scan'"))

    radio_day().drop(radio)
    cluster.start(STAGES[:3])
    cluster.wait_until(lambda: len(cluster.query("SELECT 1 FROM job WHERE kind = 'compose'")) == 2)
    unmount()
    cluster.start(STAGES[3:])
    let_the_workers_try()
    (radio.root / "away").replace(radio.root / "main")
    cluster.assert_ends_as(outcome)

    filed = cluster.query("SELECT id FROM event WHERE action IN ('filed', 'recycled')")
    unmount()
    let_the_workers_try()
    assert statuses(cluster.report()) == ["complete", "complete"]
    (radio.root / "away").replace(radio.root / "main")
    cluster.wait_until(lambda: len(cluster.query("SELECT 1 FROM file WHERE place = 'imported'")) == 3)
    cluster.assert_ends_as(outcome)
    assert cluster.query("SELECT id FROM event WHERE action IN ('filed', 'recycled')") == filed


def test_a_schedule_that_is_down_does_not_give_the_time_to_the_default_show(radio, cluster, postgres):
    with postgres.database() as schedule:
        airtime, name = Airtime(schedule), schedule.rpartition("/")[2]
        for show, start, end in SHOWS:
            airtime.add_show(show, radio.at(start), radio.at(end))
        configure_radio(radio, schedule={"airtime": schedule}, default_show="Night Mix", keep_imported="1d")
        cluster.output("run")
        postgres.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
        radio_day().drop(radio)
        before = contents(radio)

        assert name in cluster.output("run", exits=1)
        cluster.start()
        cluster.wait_until(lambda: cluster.query("SELECT 1 FROM job WHERE faults > 4"))

        assert contents(radio) == before
        assert cluster.query("SELECT show FROM broadcast") == []
        assert sum(name in problem["reason"] for problem in cluster.report()["problems"]) == 1
        postgres.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")
        cluster.assert_ends_as(radio_day().outcomes[0], ("archive", "main", "backup", "recycle"))


def test_a_database_user_who_may_create_no_tables_is_told_so(radio, cluster, postgres):
    user = cluster.database.rpartition("/")[2]
    postgres.execute(f"CREATE USER {user}")
    radio.environment["OFFAIR_DATABASE"] = cluster.database.replace("test@", f"{user}@")

    assert "permission denied for schema public" in cluster.output("run", exits=1)


def test_a_restored_backup_carries_on_although_every_file_has_a_new_time(tv, tmp_path_factory):
    day, backup = television_day(), tmp_path_factory.mktemp("backup")
    configure_television(tv)
    day.drop(tv, 0)
    tv.offair("run")
    shutil.copytree(tv.root, backup, dirs_exist_ok=True)
    shutil.rmtree(tv.root)
    shutil.copytree(backup, tv.root, copy_function=shutil.copy)

    tv.offair("verify")
    day.drop(tv, 1)

    assert tv.run()["problems"] == []
    assert contents(tv) == day.outcomes[1]
    tv.offair("verify")
