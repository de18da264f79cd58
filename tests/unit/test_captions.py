import random

import pytest

from shared.domain.limits import CAPTIONS_BYTES
from shared.domain.spans import Span
from shared.errors import BadContent
from shared.media import captions
from shared.media.captions import Cue

CLEAN = (
    "1\n00:00:01,000 --> 00:00:02,500\n>> Café <i>news</i>\nat {six}\n\n"
    "2\n01:00:03,000 --> 01:00:04,000\n1984\n\n"
)
CUES = [
    Cue(Span(1_000_000, 2_500_000), ">> Café <i>news</i>\nat {six}"),
    Cue(Span(3_603_000_000, 3_604_000_000), "1984"),
]
NOISE = bytes(random.Random(1).choices(range(128), k=512))
FORMS = {
    "clean": CLEAN.encode(),
    "Windows": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "old Mac": CLEAN.replace("\n", "\r").encode(),
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-32": CLEAN.encode("utf-32"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "two-digit fractions": CLEAN.replace(",000", ".00").replace(",500", ".50").encode(),
    "missing fractions": CLEAN.replace(",000", "").encode(),
    "trailing spaces": CLEAN.replace("\n", "  \n").encode(),
    "no last line end": CLEAN.rstrip().encode(),
    "an empty cue": ("0\n00:00:00,000 --> 00:00:01,000\n\n" + CLEAN).encode(),
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "news.srt"


@pytest.mark.parametrize("form", FORMS)
def test_captions_read_the_same_however_they_were_saved(path, form):
    path.write_bytes(FORMS[form])

    assert captions.read(path) == CUES
    assert not captions.load(path).is_damaged


def many(text, count=120):
    return "".join(
        f"{number}\n00:{number // 20:02}:{number % 20 * 3:02},000 --> "
        f"00:{number // 20:02}:{number % 20 * 3 + 2:02},000\nPlay {number} goes on, {text}\n\n"
        for number in range(count)
    )


@pytest.mark.parametrize("encoding", ["utf_8", "cp1252"])
@pytest.mark.parametrize("text", ["déjà vu", "ÀÉÎÕÜ àéîõü", "½ × ¿¡ «ß» €", "créée à l’été"])  # noqa: RUF001
def test_many_accents_do_not_change_the_encoding(path, encoding, text):
    path.write_bytes(many(text).encode(encoding))

    assert {cue.text.partition(", ")[2] for cue in captions.read(path)} == {text}


@pytest.mark.parametrize("at", [0, 1500, -512], ids=["start", "middle", "end"])
@pytest.mark.parametrize("block", [bytes(512), b"\xff" * 512, NOISE], ids=["zeros", "ones", "noise"])
def test_an_overwritten_block_is_damage_and_costs_only_its_own_cues(path, at, block):
    content = bytearray(many("and on").encode())
    content[at : at + 512 or None] = block
    path.write_bytes(content)

    track = captions.load(path)

    assert track.is_damaged
    assert 108 <= len(track.cues) < 120
    assert max(len(cue.text) for cue in track.cues) < 80


def test_a_stray_control_code_in_each_caption_is_no_damage(path):
    path.write_text(many("and on\0"))

    track = captions.load(path)

    assert (len(track.cues), track.is_damaged) == (120, False)


@pytest.mark.parametrize("content", [b"", b"\xef\xbb\xbf", b"\r\n"])
def test_an_empty_file_has_no_cues(path, content):
    path.write_bytes(content)

    assert captions.read(path) == []


@pytest.mark.parametrize("encoding", ["utf_8", "cp1252"])
def test_captions_are_written_back_with_the_same_bytes(path, encoding):
    path.write_bytes(CLEAN.encode(encoding))

    track = captions.load(path)
    captions.write(path, track.cues, track.encoding)

    assert path.read_bytes() == CLEAN.encode(encoding)


@pytest.mark.parametrize("content", [b"a shopping list", bytes(range(255))], ids=["prose", "binary"])
def test_what_is_not_srt_is_refused(path, content):
    path.write_bytes(content)

    with pytest.raises(BadContent, match="save them as"):
        captions.read(path)


def test_oversized_captions_are_refused(path):
    path.write_bytes(bytes(CAPTIONS_BYTES + 1))

    with pytest.raises(BadContent, match="larger than 16 MiB"):
        captions.read(path)
