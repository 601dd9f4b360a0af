"""Drags joints on the page of `rotorig edit`, in Chromium: how soon the new motion shows, and how far the rest moves.

    python benchmarks/edit.py FOLDER

The first time, it films 100 frames and fits them in that folder.
"""

import json
import shutil
import sys
import threading
import time
from pathlib import Path

import numpy as np
from measuring import filmed, rotorig_run
from playwright.sync_api import Page, sync_playwright

from rotorig.flows.editing import EditingServer, Editor
from rotorig.report.fitted import joint_pixels
from rotorig.schemas.character import Character
from rotorig.schemas.hints import Hints

CASE = {"source": "woman", "target": "farmer", "clip": "Walk", "frames": 100, "travels": True, "camera": "follow"}
CASE |= {"azimuth": -55, "elevation": 10}
DRAGGED = ("left_hand", "right_foot", "right_hand", "left_foot", "left_forearm", "right_shin")
DRAGS = 12
NEXT_PAINT = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"


def seconds_to_show(page: Page, editor: Editor, character: Character, bone: int, frame: int) -> float:
    fit = editor.artifacts.in_place["fit"]
    page.fill("#slider", str(frame))
    box, middle = page.locator("[data-pane=fit] canvas").bounding_box(), fit.K[:2, 2]
    zoom = min(box["width"] / middle[0], box["height"] / middle[1]) / 2
    pixel = joint_pixels(character.body, fit, np.array([frame]))[0, bone]
    x, y = [box["x"] + box["width"] / 2, box["y"] + box["height"] / 2] + (pixel - middle) * zoom
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 12, y - 16)
    start = time.perf_counter()
    page.mouse.up()
    page.wait_for_function("document.querySelector('article').ariaBusy === 'false'")
    page.evaluate(NEXT_PAINT)
    return time.perf_counter() - start


def print_times(editor: Editor, character: Character) -> None:
    with EditingServer(editor) as server, sync_playwright() as playwright:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1400, "height": 1000}, bypass_csp=True)
        page.goto(server.address)
        page.wait_for_selector("body[data-ready]")
        page.uncheck("[name=zoom]")
        bones = [character.body.roles.index(DRAGGED[drag % len(DRAGGED)]) for drag in range(DRAGS)]
        seconds = [seconds_to_show(page, editor, character, bone, 5 + 8 * drag) for drag, bone in enumerate(bones)]
        pins = page.locator(".hints li").count()
        server.shutdown()
    print(f"{pins} pins in turn: median {np.median(seconds):.2f} s, longest {max(seconds):.2f} s")


def print_spread(editor: Editor, character: Character) -> None:
    """In the finished clip, as % of the size. Not from frame 0, where `facing` turns the whole clip to face ahead."""
    body, rng = character.body, np.random.default_rng(0)

    def joints(**tables: list[dict]) -> np.ndarray:
        return body.joint_points(character.poses(editor.trials.made(Hints(**tables))["motion"].clip))

    plain, fit, rows = joints(), editor.trials.made(Hints())["fit"], {}
    for role in DRAGGED * 3:
        bone, frame = body.roles.index(role), int(rng.integers(1, CASE["frames"] - 8))
        name, frames = body.names[bone], [frame, frame + 8]
        pixel = joint_pixels(body, fit, np.array([frame]))[0, bone] + rng.uniform(-40, 40, 2)
        hints = {
            "pin": {"bone": name, "frame": frame, "pixel": pixel.clip(0, 2 * fit.K[:2, 2] - 1).tolist()},
            "swap": {"bones": [name], "frames": frames},
            "depth": {"bone": name, "frames": frames, "nearer": 0.1},
            "hold": {"bone": name, "frames": frames},
            "lock": {"bones": [name], "frames": frames},
            "look": {"frames": frames},
            "facing": {"frames": frames},
        }
        if body.limb[bone] in body.legs:
            hints["contact"] = {"bone": name, "frames": frames, "down": bool(rng.integers(2))}
        limb = body.limb == body.limb[bone]
        owns = {"swap": limb | limb[body.mirror], "look": body.below[body.bone("neck")], "facing": limb | True}
        for kind, hint in hints.items():
            moved, own = 100 * np.linalg.norm(joints(**{kind: [hint]}) - plain, axis=-1), owns.get(kind, limb)
            first, last = fit.seconds[hint.get("frames", [frame, frame])]
            far = (fit.seconds < first - 1) | (fit.seconds > last + 1)
            rows.setdefault(kind, []).append([moved[:, own].max(), moved[:, ~own].max(initial=0), moved[far].max()])
    print(f"{'most that moved':16}{'hints':>8}{'own limb':>12}{'other limbs':>12}{'over 1 s':>12}")
    for kind, figures in rows.items():
        print(f"{kind:16}{len(figures):8}" + "".join(f"{most:12.4f}" for most in np.max(figures, axis=0)))


def main(folder: Path) -> None:
    if not (folder / "result.glb").exists():
        folder.mkdir(parents=True, exist_ok=True)
        (cases := folder / "case.json").write_text(json.dumps({"edit": CASE}))
        film = filmed("edit", cases)
        rotorig_run(film / "video.mp4", film / "rig.glb", folder, "--masks", film / "masks")
    editor = Editor("result", folder / "workspace")
    character = editor.artifacts.read("character", Character)
    print_times(editor, character)
    print_spread(editor, character)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
