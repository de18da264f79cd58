import pytest
from hypothesis import given
from hypothesis import strategies as st

from shared.domain.cues import Wording, mentions
from shared.domain.spans import Span
from shared.domain.time import SECOND

CUE = "This is the Weekend News"


def times(texts, cue=CUE, every=2):
    """The seconds at which the cue is found in captions that follow each other."""
    captions = [
        (Span(0, 2 * SECOND).shifted(index * every * SECOND), text) for index, text in enumerate(texts)
    ]
    return [mention.at // SECOND for mention in mentions([cue], captions)]


@pytest.mark.parametrize(
    "text",
    [
        ">> THIS IS THE\nWEEKEND NEWS, WITH...",
        "- This... is the “Weekend News”!",
        '<font color="#fff">This is <i>the</i> <b>W</b>eekend News</font>',
        r"{\an8}This is the\NWeekend<br/>News",
        "This&nbsp;is the week-\r\nend news",
        "♪ Thís is the We\u0301ekend\u00a0News ♪",
    ],
)
def test_case_punctuation_accents_markup_and_line_breaks_make_no_difference(text):
    assert times(["Good evening.", text]) == [2]


@pytest.mark.parametrize(
    ("cue", "text"),
    [
        ("tonight's U.S. news", "TONIGHTS US NEWS"),
        ("Grüße aus Zürich", "GRUSSE AUS ZURICH"),
        ("программа время", "В эфире ПРОГРАММА «ВРЕМЯ»"),  # noqa: RUF001
        ("新闻联播", "欢迎收看新闻联播节目"),
    ],
)
def test_the_cue_is_read_as_leniently_as_the_captions_in_any_script(cue, text):
    assert times([text], cue) == [0]


@pytest.mark.parametrize(
    "text", ["This is the weekend newsroom", "Mathis is the weekend news", "This is not the weekend news"]
)
def test_only_the_same_whole_words_match(text):
    assert times([text]) == []


def test_a_cue_without_words_is_never_found():
    assert times(["... and so", "♪"], "...") == []


def test_a_split_phrase_starts_at_its_first_caption():
    assert times(["Good evening.", "And now, this", "is the", "♪", "weekend news."]) == [2]


def test_a_word_that_two_captions_share_by_chance_is_said_twice():
    assert times(["Remember this", "This is the weekend news"]) == [2]


def test_captions_that_are_typed_letter_by_letter_match_once():
    assert times(
        ["THIS IS TH", "THIS IS THE WEE", "THIS IS THE WEEKEND NEWS", "THIS IS THE WEEKEND NEWS AT"]
    ) == [0]


@given(
    width=st.integers(1, 8),
    rows=st.integers(1, 4),
    before=st.integers(0, 9),
    joint=st.sampled_from(["\n", "\r\n"]),
)
def test_roll_up_captions_of_any_shape_give_one_mention_where_the_phrase_first_shows(
    width, rows, before, joint
):
    words = [f"a{number}" for number in range(before)] + CUE.split() + [f"z{number}" for number in range(20)]
    lines = [" ".join(words[index : index + width]) for index in range(0, len(words), width)]
    screens = [joint.join(lines[max(0, last - rows) : last]) for last in range(1, len(lines) + 1)]

    assert times(screens) == [before // width * 2]


def test_a_phrase_does_not_go_on_after_a_long_pause():
    assert times(["This is the", "weekend news"], every=60) == []


def test_the_same_caption_after_a_long_pause_is_said_anew():
    assert times([CUE, CUE], every=60) == [0, 60]


@pytest.mark.parametrize(
    ("before", "after", "seam", "expected"),
    [
        ("Now, this is", "weekend news", 2, [(0, Wording.FLAWED)]),
        ("Now, this is the", "with our host", 2, [(0, Wording.ONE_END)]),
        ("Stay with us for", "the weekend news", 2, [(2, Wording.ONE_END)]),
        ("Now, this is", "the weekend news", 2, [(0, Wording.EXACT)]),
        ("Now, this is the", "the weekend news", 2, [(0, Wording.EXACT)]),
        ("Now, this is", "our host", 2, []),
        ("Stay with us", "for the weekend news", 2, []),
        ("Now, this is", "weekend news", 30, []),
    ],
)
def test_most_of_a_phrase_counts_as_broken_only_where_a_seam_cuts_it(before, after, seam, expected):
    captions = [(Span(0, 2 * SECOND), before), (Span(2 * SECOND, 4 * SECOND), after)]

    found = mentions([CUE], captions, [seam * SECOND])

    assert [(mention.at // SECOND, mention.wording) for mention in found] == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("THIS IS THE WEAKENED NEWS", [Wording.FLAWED]),
        ("THS IS THE WEEKEND NEWS", [Wording.FLAWED]),
        ("THS IS THE WEAKENED NEWS", []),
        ("THIS IS THE WEEKDAY NEWS", []),
        ("THIS IS THE WEEKEND WEATHER", []),
    ],
)
def test_one_slightly_misspelt_word_makes_a_broken_cue(text, expected):
    assert [mention.wording for mention in mentions([CUE], [(Span(0, SECOND), text)])] == expected
