"""Who may use the page, and which files it hands out."""

import socket
from base64 import b64encode

import pytest

from tests.support import video
from tests.support.processes import LOOPBACK
from tests.support.station import Radio, after, file_of, only
from tests.support.web import serving


@pytest.fixture(scope="module")
def station(tmp_path_factory):
    station = Radio(tmp_path_factory.mktemp("station"))
    station.configure(("Kept", 0, 20), ("Moved", 20, 40))
    station.record(0, 40)
    station.kept, station.moved = (file_of(each, ".flac") for each in station.run()["broadcasts"])
    return station


@pytest.fixture(scope="module")
def site(station):
    with serving(station) as site:
        yield site


def signed(name, password):
    return {"Authorization": f"Basic {b64encode(f'{name}:{password}'.encode()).decode()}"}


def test_an_address_that_is_not_loopback_needs_a_password(station):
    assert "OFFAIR_WEB_PASSWORD" in station.offair("web", "--listen", "0.0.0.0", "--port", 0, exits=2).stderr


def test_a_port_that_is_taken_is_named_in_one_line(station):
    with socket.create_server((LOOPBACK, 0)) as holder:
        port = holder.getsockname()[1]
        line = only(station.offair("web", "--port", port, exits=2).stderr.splitlines())
    assert f"{port} (Address already in use); pass another --port" in line


@pytest.mark.parametrize(
    ("host", "status"),
    [
        *((host, 200) for host in ("localhost:9000", "LOCALHOST", "127.0.0.1", "[::1]:8080")),
        *((host, 403) for host in ("other.example", "localhost.other.example", "127.0.0.1.example")),
    ],
)
def test_without_a_password_only_loopback_names_are_answered(site, host, status):
    assert site.get("/", {"Host": host}).status == status


@pytest.mark.parametrize("token", ["", "wrong", "ü"])
def test_no_change_is_made_without_the_token(site, token):
    page = site.broadcast("kept")
    for path in (page, "/problems", "/retry"):
        assert site.post(path, csrf=token, action="dismiss").status == 403
    assert "Stored" not in site.get(page).text


def test_a_password_guards_everything_and_the_name_given_with_it_is_logged(radio):
    radio.configure(("Show", 0, 20))
    radio.record(0, 20)
    radio.run()
    radio.environment["OFFAIR_WEB_PASSWORD"] = password = "sésame: ouvre"
    with serving(radio) as site:
        for headers in ({}, signed("desk", ""), signed("desk", "sésame"), {"Authorization": "Bearer x"}):
            assert {site.get(path, headers).status for path in ("/", "/files/1", "/nowhere")} == {401}
        assert site.get("/").headers["WWW-Authenticate"].startswith("Basic")
        admitted = signed("desk", password) | {"Host": "archive.example"}
        assert site.post("/broadcasts/1", admitted, action="dismiss", csrf="").status == 403
        assert site.post("/broadcasts/1", admitted, action="dismiss").status == 303
    radio.run()
    assert "desk on the web page" in radio.offair("explain", "rabe", radio.when(0)).stdout
    assert "ouvre" not in (radio.root / "web.log").read_text()


def test_pages_allow_nothing_inline_and_nothing_from_other_hosts(site):
    page = site.get(site.broadcast("kept"))
    policy = dict(rule.split(maxsplit=1) for rule in page.headers["Content-Security-Policy"].split("; "))
    assert policy["default-src"] == policy["frame-ancestors"] == "'none'"
    assert set(policy.values()) == {"'none'", "'self'"}


@pytest.mark.parametrize(
    ("asked", "part"),
    [("0-9", slice(10)), ("100-", slice(100, None)), ("-7", slice(-7, None)), ("5-99999999", slice(5, None))],
)
def test_a_player_gets_the_range_that_it_asks_for(station, site, asked, part):
    content = station.kept.read_bytes()
    answer = site.get(f"{site.file('kept', '.flac')}/play", {"Range": f"bytes={asked}"})
    places = range(len(content))[part]
    assert (answer.status, answer.body) == (206, content[part])
    assert answer.headers["Content-Range"] == f"bytes {places[0]}-{places[-1]}/{len(content)}"
    assert answer.headers["Content-Type"] == "audio/flac"


def test_a_download_resumes_only_within_the_same_file(station, site):
    path, content = site.file("kept", ".flac"), station.kept.read_bytes()
    tag = site.get(path, method="HEAD").headers["ETag"]
    assert site.get(path, {"Range": "bytes=9-", "If-Range": tag}).body == content[9:]
    assert site.get(path, {"Range": "bytes=9-", "If-Range": '"older"'}).body == content
    assert site.get(path, {"Range": f"bytes={len(content)}-"}).status == 416


def test_a_file_that_is_gone_or_has_become_a_link_to_the_outside_is_not_served(station, site):
    path = site.file("moved", ".flac")
    outside = station.moved.rename(station.root / "private.flac")
    assert site.get(path).status == 404
    station.moved.symlink_to(outside)
    assert site.get(path).status == site.get(f"{path}/play").status == 404
    assert site.get("/files/999").status == site.get("/static/../app.py").status == 404


def test_sidecars_are_only_ever_attachments_and_their_names_stay_text(tv):
    tv.configure()
    tv.record("close", 0, 120)
    tv.record('wide"; é', -5, 125, xml=video.sidecar(after(tv.start_time, -5), 130))
    tv.run()
    with serving(tv) as site:
        link = next(each for each in site.get("/recycling").find("//li//a") if ".xml" in each.text_content())
        answer = site.get(link.get("href"))
        assert site.get(f"{link.get('href')}/play").status == 404
    assert answer.body.startswith(b"<Recording")
    assert answer.headers["Content-Type"] == "application/octet-stream"
    assert answer.headers["X-Content-Type-Options"] == "nosniff"
    assert "sandbox" in answer.headers["Content-Security-Policy"]
    assert answer.headers["Content-Disposition"] == (
        "attachment; filename=\"wide__ _.xml\"; filename*=UTF-8''wide%22%3B%20%C3%A9.xml"
    )


def test_a_file_on_a_disk_that_is_not_mounted_is_not_said_to_be_gone(station, site):
    path, archive = site.file("kept", ".flac"), station.root / "archive"
    away = archive.rename(station.root / "unmounted")
    answer = site.get(path)
    away.rename(archive)
    assert answer.status == 503
    assert "may be unmounted" in answer.text
    assert site.get(path).status == 200
