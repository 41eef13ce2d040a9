import re
import sys
from dataclasses import replace
from itertools import combinations
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text
from report_cases import CASES

from akaike.drawing.labels import text_width, upright_apart, wrap, wrap_apart
from akaike.drawing.layouts import small_panel
from akaike.drawing.scales import HALVES, log_scale
from akaike.drawing.style import SCREEN_DPI, file_content, house_style
from akaike.index.figure import support_grid
from akaike.index.records import Outcome
from akaike.report.gallery import Gallery
from akaike.report.write import figures_of


def text_boxes(figure):
    with house_style():
        FigureCanvasAgg(figure).draw()
        texts = [text for text in figure.findobj(Text) if text.get_visible() and text.get_text()]
        return [(text.get_text(), text.get_window_extent().padded(-0.5)) for text in texts]


def spoilt_texts(figure):
    """Those that are clipped, and pairs that overlap."""
    boxes = text_boxes(figure)
    clipped = [text for text, box in boxes if figure.bbox.count_contains(box.corners()) < 4]
    return clipped + [(a, b) for (a, one), (b, other) in combinations(boxes, 2) if one.overlaps(other)]


@pytest.mark.parametrize("case", ["overdispersed", "thousands", "awkward", "extremes"])
@pytest.mark.parametrize("millimetres", [None, 50, 85])
def test_no_text_is_clipped_or_overlaps(case, millimetres):
    for name, figure in figures_of(replace(CASES[case](), figures={"width": millimetres})).items():
        assert not spoilt_texts(figure), name


@pytest.mark.parametrize("columns", [1, 6, 24])
@pytest.mark.parametrize("millimetres", [None, 85])
def test_no_text_is_spoilt_in_the_grid_of_many_analyses(columns, millimetres):
    names = [f"Mean depth of water in week {week} of the growing season (cm)" for week in range(columns)]
    outcomes = [Outcome(name, name, ".", support=dict.fromkeys(names, 0.5)) for name in names[:3]]
    gallery = Gallery(width=millimetres)
    gallery.order("grid", support_grid, outcomes=outcomes, names=names, headings=names)
    assert not spoilt_texts(gallery["grid"])


@pytest.mark.parametrize("case", ["overdispersed", "awkward", "extremes"])
def test_a_figure_that_is_drawn_on_again_keeps_nothing_of_the_chart_before(case):
    figures = figures_of(CASES[case]())
    for name, figure in figures.items():
        assert figures.svg(name) == file_content(figure, "svg", SCREEN_DPI), name


def test_a_figure_is_got_by_name_and_keeps_its_edits():
    figures = figures_of(CASES["grassland"]())
    assert isinstance(figures["ranking"], Figure)
    figures["effects"].axes[0].set(xlabel="Change in yield", xticks=[-3, 12.5])
    assert {"Change in yield", "\N{MINUS SIGN}3", "12.5"} <= {
        text for text, _ in text_boxes(figures["effects"])
    }
    assert "matplotlib.pyplot" not in sys.modules


def test_a_dotted_name_is_a_chart_of_that_kind_of_model(monkeypatch):
    def growth(label):
        return small_panel(2, log_scale([0.2, 900]), HALVES, label, "Share")[0]

    monkeypatch.setitem(sys.modules, "akaike.kinds.trees.figures", SimpleNamespace(growth=growth))
    gallery = Gallery()
    gallery.order("growth", "trees.growth", label="$5 and $6")
    assert b">$5 and $6<" in gallery.svg("growth")
    assert [label.get_text() for label in gallery["growth"].axes[0].get_xticklabels()] == [
        "1",
        "10",
        "100",
        "1000",
    ]


@pytest.mark.parametrize("file_format", ["svg", "pdf", "png"])
def test_a_figure_is_the_same_bytes_each_time_and_holds_no_date(file_format):
    first, second = (file_content(figures_of(CASES["mixed"]())["curve-1"], file_format) for _ in range(2))
    assert first == second
    assert b"CreationDate" not in first


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.text(max_size=200), st.integers(30, 200))
def test_a_label_is_wrapped_to_its_room(text, room):
    wrapped = wrap(text, room, lines=3)
    assert text_width(wrapped) <= room
    assert wrapped.count("\n") < 3


def test_a_label_breaks_between_words_and_loses_only_its_middle():
    assert wrap("mean_growing_season_temperature_2019", 90) == "mean_growing_season_\ntemperature_2019"
    assert re.fullmatch("mean_.*….*_2019", wrap("mean_growing_season_temperature_2019", 90, lines=1))


def test_labels_that_differ_only_in_the_middle_stay_distinct():
    names = [f"The mean depth of the water in {month} over all of the plots" for month in ("May", "June")]
    assert len(set(wrap_apart(names, 60, lines=1))) == len(set(upright_apart(names, 60, 10))) == 2


def test_figures_show_coordinates_only_as_distances():
    figures = figures_of(replace(CASES["extremes"](), coordinates=("northing",)))
    texts = [text for figure in figures.values() for text, _ in text_boxes(figure)]
    assert not [text for text in texts if re.search(r"6\d{6}", text)]
    assert sum("unstated" in text for text in texts) == 2
