"""rotorig edit, with a real server and a real browser."""

import json
import signal
import threading
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pytest

from rotorig.flows import animate, rerun
from rotorig.flows.demo import Build, creature_glb
from rotorig.flows.editing import EditingServer, Editor
from rotorig.formats.hints import read_hints
from rotorig.report.fitted import joint_pixels
from rotorig.schemas.errors import InputError
from rotorig.schemas.hints import Hints
from rotorig.schemas.motion import Motion
from rotorig.storage import Workspace

from ..report.built import creature
from ..report.driving import drag_along, drag_in, on_screen, picture, texts
from .known_walk import PARTS

SWAP = Hints(swap=[{"frames": [3, 9]}])


@pytest.fixture
def walk(server, files, tmp_path):
    (rig := tmp_path / "creature.glb").write_bytes(creature_glb(Build()))
    stages, file = ("decode", "segment", "camera", "correspond", "fit"), Path(__file__).with_name("known_walk.py")
    settings = {f"replace.{stage}": f"{file}:{stage}" for stage in stages} | {"ingest.points": 300}
    settings |= {"landmarks.enabled": False, "export.preview": False, "report.page": False}
    return animate(files.video, rig, tmp_path / "walk.glb", workspace=files.workspace, settings=settings)


@pytest.fixture
def serving(walk, files):
    with EditingServer(Editor("walk", files.workspace)) as server:
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.05}).start()
        yield server
        server.shutdown()


def ask(address, verb="", body=None, **headers):
    connection = HTTPConnection((url := urlsplit(address)).netloc, timeout=60)
    connection.request("POST" if body else "GET", url.path + verb, body, headers)
    with connection.getresponse() as response:
        return response.status, response.read().decode()


def test_two_rounds_of_corrections_with_undo_come_to_what_a_rerun_gives(serving, walk, files, tab, computed, tmp_path):
    def settled():
        page.wait_for_selector("article[aria-busy=false]")
        return picture(page, "character")

    def pull(frame, bone, shift):
        page.fill("#slider", str(frame))
        before = picture(page, "character")
        joint = joint_pixels(creature().body, PARTS["fit"], np.array([frame]))[0, creature().body.names.index(bone)]
        drag_in(page, "fit", joint, joint + shift)
        assert (settled() != before).any(-1).sum() > 100
        return before

    def load():
        page.goto(serving.address)
        page.wait_for_selector("body[data-ready]")
        page.uncheck("[name=zoom]")

    def save():
        page.click("[name=save]")
        settled()
        assert texts(page, ".toolbar .status") == ["saved walk.hints.toml and walk.glb"]
        return walk.output.read_bytes()

    page, first = tab(), walk.output.read_bytes()
    load()
    before, after = pull(10, "head", [3, 6]), settled()
    page.click("[name=undo]")
    assert (settled() == before).all()
    page.click("[name=redo]")
    assert (settled() == after).all() and walk.output.read_bytes() == first
    second = save()

    load()
    pull(50, "tail3", [0, -6])
    drag_along(page, ".paintable", 0.5, 0.6)
    settled()
    page.fill("#slider", "50")
    page.get_by_role("button", name="neck", exact=True).click()
    page.fill("[name=degrees]", "80")
    before = settled()
    page.click("[name=turn]")
    assert (settled() != before).any(-1).sum() > 100
    shown = serving.editor.artifacts.read("motion", Motion)
    assert len({first, second, third := save()}) == 3
    hints = read_hints(tmp_path / "walk.hints.toml")
    assert [(pin.bone, pin.frame) for pin in hints.pin] == [("head", 10), ("tail3", 50)] and len(hints.contact) == 1
    assert [(turn.bone, turn.frames, turn.degrees) for turn in hints.turn] == [("neck", (50, 50), 80)]
    steps = ["fit hints", "repose", "correct"]
    again = rerun("walk", workspace=files.workspace, output=tmp_path / "again.glb", force=steps)
    assert computed(again) == set(steps) and again.output.read_bytes() == third
    kept = Workspace(files.workspace).read(again.run.key_of("motion"), Motion)
    assert (kept.clip.rotation_xyzw == shown.clip.rotation_xyzw).all()

    pull(30, "head", [20, -15])
    assert "the pin hint on 'head' cannot be met in frame 30" in page.inner_text(".unmet")
    before = picture(page, "mask")
    page.click("[name=add]")
    page.mouse.click(*on_screen(page, "mask", 10, 10))
    settled()
    assert picture(page, "mask").sum() > before.sum() and "fits again" in page.inner_text(".toolbar .status")


def test_the_server_answers_only_its_own_page(serving, tmp_path):
    address, body = serving.address, json.dumps({"hints": SWAP.tables()})
    root = address.removesuffix(f"{serving.secret}/")
    assert serving.server_address[0] == "127.0.0.1" and ask(address)[0] == ask(address, "try", body)[0] == 200
    for refused in (
        ask(root),
        ask(root, "save", body),
        ask(f"{root}{serving.secret[:-1]}/", "save", body),
        ask(address, "save", body, Origin="http://other.example"),
        ask(address, "save", body, Origin="null"),
        ask(address, Host="other.example"),
    ):
        assert refused == (403, "open the address that rotorig edit printed")
    assert ask(address, "save")[0] == ask(address, "../walk.glb")[0] == 404
    wrong = {"[": "must be JSON", '{"hints": {"pins": []}}': "the nearest is pin"}
    wrong['{"hints": {"hold": [{"bone": "nek"}]}}'] = "the nearest are 'neck'"
    for text, cause in wrong.items():
        status, answer = ask(address, "save", text)
        assert status == 422 and cause in answer
    assert not list(tmp_path.glob("*.toml"))


def test_saving_loses_no_comment_no_other_tabs_hints_and_no_edited_output(walk, files, tmp_path):
    (own := tmp_path / "walk.hints.toml").write_text(typed := "# the far leg\n[[swap]]\n")
    rerun("walk", workspace=files.workspace, hints=own)
    editor = Editor("walk", files.workspace)
    assert editor.save(SWAP, 0)["words"] == "saved walk.hints-2.toml and walk.glb"
    walk.output.write_bytes(b"retouched")
    with pytest.raises(InputError, match=r"the hints are in walk.hints-3.toml, but: .* not as this run wrote it"):
        editor.save(Hints(facing=[{}]), 0)
    assert (own.read_text(), read_hints(tmp_path / "walk.hints-2.toml")) == (typed, SWAP)
    files.film(brightness=200)
    with pytest.raises(InputError, match=r"have changed since it was fitted; first run rotorig rerun walk"):
        Editor("walk", files.workspace)


def test_the_command_prints_its_address_and_ends_on_ctrl_c(walk, files, start):
    process = start(command=["edit", "walk", "--no-browser", "--frames", "4", "8", "--workspace", files.workspace])
    status, page = ask(process.stdout.readline().strip())
    assert status == 200 and '"frames": [4, 5, 6, 7, 8]' in page
    process.send_signal(signal.SIGINT)
    assert process.wait() == 0
