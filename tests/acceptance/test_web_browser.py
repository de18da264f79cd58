"""An operator at the page, in Chromium."""

import os
from datetime import datetime

import pytest
from selenium import webdriver
from selenium.common.exceptions import WebDriverException
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

from tests.support.processes import program
from tests.support.station import CHICAGO, only
from tests.support.web import serving

pytestmark = pytest.mark.servers

FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    " --disable-component-update --disable-sync --mute-audio"
)
MARKUP = "<img src=x onerror=alert(1)>"


class Browser(webdriver.Chrome):
    def one(self, selector):
        return self.until(lambda: self.find_element(By.CSS_SELECTOR, selector))

    def all(self, selector):
        return self.find_elements(By.CSS_SELECTOR, selector)

    def until(self, holds):
        return WebDriverWait(self, 90, 0.2, [WebDriverException]).until(lambda _: holds())

    def clip(self):
        return [self.one(f".clip [name={edge}]").get_property("value") for edge in ("start", "end")]

    def type_over(self, selector, *keys):
        self.one(selector).send_keys(Keys.CONTROL, "a", Keys.NULL, *keys)

    def set_width(self, width):
        metrics = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
        self.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)

    def assert_fits_a_phone(self):
        self.set_width(360)
        assert self.execute_script("return document.documentElement.scrollWidth") <= 360, self.current_url
        self.set_width(1280)


@pytest.fixture(scope="module")
def chromium():
    options = webdriver.ChromeOptions()
    options.binary_location = program("chromium")
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    for flag in FLAGS.split() + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    with Browser(options, Service(program("chromedriver"))) as browser:
        browser.set_width(1280)
        yield browser


@pytest.fixture
def browser(chromium):
    yield chromium
    chromium.get("about:blank")
    # A script error or anything that the Content-Security-Policy had to block.
    assert [entry for entry in chromium.get_log("browser") if entry["source"] != "network"] == []


def test_from_the_calendar_to_listening_at_any_point(browser, radio):
    radio.configure((f"Morning {MARKUP}", 0, 60))
    radio.record(0, 30)
    radio.record(25, 60, "backup")
    radio.run()
    with serving(radio) as site:
        browser.get(site.url)
        for link in (".day.complete", "a.show"):
            browser.one(link)
            browser.assert_fits_a_phone()
            browser.one(link).click()
        player = browser.one("#timeline audio")
        assert MARKUP in browser.one("h1").text
        assert browser.until(lambda: player.get_property("duration")) == pytest.approx(60)
        lane = browser.one(".lane.tall")
        browser.execute_script("arguments[0].playbackRate = 0", player)
        ActionChains(browser).move_to_element_with_offset(lane, lane.size["width"] // 4, 0).click().perform()
        browser.until(lambda: not player.get_property("seeking"))
        assert player.get_property("currentTime") == pytest.approx(45, abs=0.5)
        browser.assert_fits_a_phone()


def test_a_show_in_review_is_clipped_by_clicking_and_then_plays(browser, tv):
    weekend = {"end": "17:31", "window": ["17:28", "17:34"], "cues": ["this is the news"]}
    tv.configure(weekend, formats=["mp4:64p"])
    lines = {33: "This is the news", 203: "This is the news", 258: f"Good night {MARKUP}"}
    tv.record("window", -120, 240, lines=lines)
    tv.run()
    with serving(tv, "serve", "--metrics-port", 0) as site:
        browser.get(f"{site.url}/review")
        browser.assert_fits_a_phone()
        browser.one("a.primary").click()
        assert browser.until(lambda: browser.one(".tiles img").get_property("naturalWidth")) == 192
        browser.assert_fits_a_phone()

        browser.all(".tiles [data-edge=start]")[1].click()
        assert browser.clip() == ["17:28:15", "17:29:15"]
        browser.all("#candidates button")[1].click()
        assert browser.clip() == ["17:31:23", "17:32:23"]
        browser.one(".captions")
        browser.one("#captions input").send_keys("good NIGHT")
        line = only(browser.all(".captions li:not([hidden])"))
        line.find_element(By.CSS_SELECTOR, "[data-edge=end]").click()
        assert MARKUP in line.text
        browser.all(".tiles a")[13].click()  # the choice survives a closer look
        browser.until(lambda: "whole window" in browser.one("#pictures h2").text)
        browser.one("[data-edge=start][data-by='-1']").click()
        assert browser.clip() == ["17:31:22", "17:32:20"]  # Out is after the last line, not before it

        browser.one(".clip .primary").click()
        browser.until(lambda: "complete" in browser.one("h1").text)  # the page follows the workers
        player = browser.one("video")
        assert browser.until(lambda: player.get_property("duration")) == pytest.approx(58, abs=2)
        browser.execute_script("arguments[0].currentTime = 40", player)
        browser.until(lambda: not player.get_property("seeking"))
        assert player.get_property("currentTime") == 40
    broadcast = only(tv.report()["broadcasts"])
    assert [broadcast[edge][11:19] for edge in ("start", "end")] == ["17:31:22", "17:32:20"]


def test_typed_times_are_shown_before_they_are_published_and_survive_going_back(browser, tv):
    tv.configure({"end": "17:31", "window": ["17:28", "17:34"], "cues": ["this is the news"]})
    tv.record("early", -120, 60)
    tv.record("late", 90, 240)
    tv.run()
    with serving(tv) as site:
        browser.get(f"{site.url}{site.broadcast('news')}/clip")
        assert not browser.one("#unrecorded").is_displayed()
        browser.type_over(".clip [name=start]", "17:30:20", Keys.ENTER)
        assert browser.clip() == ["17:30:20", "17:31:20"]
        assert browser.one("#unrecorded").text == "0m 20s of it was not recorded."
        browser.type_over(".clip [name=end]", "17:31", Keys.ENTER)
        browser.one(".tiles a").click()
        browser.until(lambda: "whole window" in browser.one("#pictures h2").text)
        browser.back()
        browser.until(lambda: "look closer" in browser.one("#pictures h2").text)
        browser.one("[data-edge=start][data-by='1']").click()
        assert browser.clip() == ["17:30:21", "17:31:00"]
        assert "Stored" not in site.get("/review").text


def test_the_editor_keeps_to_the_clocks_in_the_night_that_they_go_back(browser, tv):
    tv.start_time = datetime(2025, 11, 2, 2, tzinfo=CHICAGO)
    night = {"start": "02:00", "end": "02:01", "window": ["01:58", "02:02"], "cues": ["this is the news"]}
    tv.configure(night | {"until": "2025-11-02"})
    tv.record("night", -60, 120)
    tv.run()
    with serving(tv) as site:
        browser.get(f"{site.url}{site.broadcast('news')}/clip")
        browser.one("[data-edge=start][data-by='1']").click()
        assert browser.clip() == ["02:00:01", "02:01:01"]
        browser.one("[data-edge=start][data-by='-10']").click()
        assert browser.clip() == ["01:59:51-0600", "02:00:51"]
        browser.one(".clip .primary").click()
        browser.one("[data-progress=stored]")
    assert only(tv.run()["broadcasts"])["start"] == "2025-11-02T01:59:51-06:00"


def test_a_player_says_that_its_file_has_vanished(browser, radio):
    radio.configure(("Show", 0, 20))
    radio.record(0, 20)
    radio.run()
    for file in radio.files("archive"):
        file.rename(radio.root / file.name)
    with serving(radio) as site:
        browser.get(site.url + site.broadcast("show"))
        assert "no longer where the catalogue has it" in browser.one("#timeline [role=alert]").text
