"""Making hints on a page that was opened from a file."""

import numpy as np
import pytest

from rotorig.formats.hints import read_hints
from rotorig.report import run_page
from rotorig.report.fitted import joint_pixels
from rotorig.schemas.hints import Hints
from rotorig.stages.hints import corrections

from .built import artifacts, creature, record
from .driving import drag_along, drag_in, hints_on, on_screen, texts, touch


@pytest.fixture
def page(show, workspace, run):
    page = show(run_page(workspace, run))
    page.uncheck("[name=zoom]")
    page.fill("#slider", "3")
    return page


@pytest.fixture(scope="module")
def joints():
    body = creature().body
    return dict(zip(body.with_tips().names, joint_pixels(body, artifacts()["fit"], np.array([3]))[0], strict=True))


def pins(page):
    return [(pin.bone, pin.frame, *pin.pixel) for pin in hints_on(page).pin]


def test_a_ring_is_dragged_on_and_undo_takes_back_one_drag_at_a_time(page, joints):
    drag_in(page, "fit", joints["head"], (30.25, 20.25))
    drag_in(page, "fit", (30.25, 20.25), (20.25, 10.25))
    assert pins(page) == [("head", 103, 40, 20)]
    page.click("[name=undo]")
    assert pins(page) == [("head", 103, 60, 40)]
    for label in ("Pause", "Play"):
        page.keyboard.press("Space")
        assert page.get_attribute("#play", "aria-label") == label
    assert pins(page) == [("head", 103, 60, 40)]
    page.keyboard.press("Control+z")
    assert pins(page) == [] and page.is_disabled("[name=undo]")
    page.click("[name=redo]")
    page.keyboard.press("Control+Shift+Z")
    assert pins(page) == [("head", 103, 40, 20)]


def test_only_the_joint_and_the_frame_that_were_meant_are_pinned(page, joints):
    page.mouse.click(*on_screen(page, "fit", *joints["head"]))
    drag_in(page, "fit", joints["tail2"], (30.25, 20.25))
    assert pins(page) == [("tail2", 103, 60, 40)]
    page.mouse.click(*on_screen(page, "fit", *joints["head"]))
    page.mouse.click(*on_screen(page, "matches", 50, 50))
    for place in (joints["neck"], (20, 80)):
        start, scrolled = on_screen(page, "fit", *place), page.evaluate("scrollY")
        touch(page, *([start - [0, rise]] for rise in (0, 20, 40, 60, 60, 60)))
        assert page.evaluate("scrollY") > scrolled
    assert pins(page) == [("tail2", 103, 60, 40)]
    page.touchscreen.tap(*on_screen(page, "footage", 100.25, 10.25))
    assert pins(page)[1] == pytest.approx(("head", 103, 200, 20), abs=1)


def test_a_reload_asks_before_it_drops_hints(page, joints):
    drag_in(page, "fit", joints["head"], (30, 20))
    with page.expect_event("dialog") as asked:
        page.evaluate("setTimeout(() => location.reload())")
    asked.value.dismiss()
    assert asked.value.type == "beforeunload" and len(pins(page)) == 1


def test_a_turn_is_tried_with_other_degrees_and_a_spin_is_undone(page):
    def usable():
        return [name for name in ("turn", "spin") if page.is_enabled(f"[name={name}]")]

    page.get_by_role("button", name="head", exact=True).click()
    assert usable() == []
    page.fill("[name=degrees]", "90")
    assert usable() == ["turn"]
    drag_along(page, ".ruler", 4.5 / 12, 7.5 / 12)
    page.click("[name=turn]")
    page.fill("[name=degrees]", "-45")
    page.click("[name=turn]")
    page.fill("[name=degrees]", "360")
    assert usable() == ["spin"]
    page.click("[name=spin]")
    assert texts(page, ".hints li :first-child") == [
        "frames 104\u2013107: turn head -45°",
        "frames 104\u2013107: spin head 360°",
    ]
    turn = {"bone": "head", "frames": [104, 107], "degrees": -45}
    assert hints_on(page) == Hints(turn=[turn, turn | {"degrees": 360, "spin": True}])
    page.keyboard.press("Control+z")
    assert hints_on(page) == Hints(turn=[turn])


def test_the_runs_hints_are_shown_and_downloaded_with_one_of_each_kind(show, workspace):
    parts, leg = artifacts(), creature().body.limb_names[creature().body.legs[0]]
    old = Hints(pin=[{"bone": "left_foot", "frame": 104, "pixel": [9, 8]}], contact=[{"bone": leg}])
    told = corrections(parts["footage"], creature(), old)
    page = show(run_page(workspace, record(workspace, parts | {"hints": told}, "hinted")))
    assert sorted(texts(page, ".hints li :first-child")) == [
        "frame 104: pin foot_hind.L at 9, 8",
        f"throughout: contact {leg} down",
    ]

    page.uncheck("[name=zoom]")
    drag_along(page, ".paintable", 1.5 / 12, 2.5 / 12)
    drag_along(page, ".ruler", 7.5 / 12, 4.5 / 12)
    page.get_by_role("button", name="foot_front.R", exact=True).click()
    for name in ("swap", "facing", "nearer", "nearer", "hold", "lock", "camera", "remove"):
        page.click(f"[name={name}]")
    page.mouse.click(*on_screen(page, "mask", 80.25, 40.25))
    page.click("[name=look]")
    page.mouse.click(*on_screen(page, "fit", 10.25, 10.25))
    page.mouse.click(*on_screen(page, "footage", 20.25, 20.25))
    page.click("[name=further]")
    with page.expect_download() as download:
        page.click("[name=download]")
    stretch, bone = {"frames": [104, 107]}, "foot_front.R"
    contacts = (([0, 100], True), ([103, 111], True), ([101, 102], False))
    assert download.value.suggested_filename == "hinted.hints.toml"
    assert read_hints(download.value.path()) == Hints(
        pin=[
            {"bone": "foot_hind.L", "frame": 104, "pixel": [9, 8]},
            stretch | {"bone": bone, "frame": 104, "pixel": [40, 40]},
        ],
        contact=[{"bone": leg, "frames": frames, "down": down} for frames, down in contacts],
        swap=[stretch | {"bones": [bone]}],
        facing=[stretch],
        depth=[stretch | {"bone": bone, "nearer": 0.1}],
        hold=[stretch | {"bone": bone}],
        lock=[stretch | {"bones": [bone]}],
        look=[stretch | {"pixel": [20, 20], "nearer": -0.05}],
        mask=[{"frame": 104, "pixel": [160, 80], "subject": False}],
    )
