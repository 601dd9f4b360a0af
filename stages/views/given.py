"""Puts a video from another side in step with the main footage."""

from typing import Literal

import numpy as np

from ...formats.views import ViewEntry
from ...schemas.errors import InputError
from ...schemas.footage import Footage, Masks
from ...schemas.frames import Spool, areas
from ...schemas.views import View, Views

SV4D_FRAMES, SV4D_RATE = 21, 10
MIN_SHOTS = 2


def given_view(main: Footage, entry: ViewEntry, other: Footage, masks: Masks) -> Views:
    """The view and what the user should know of it; no view, if its subject was never found."""
    name, notes = entry.video.name, []
    sync = _sync(main, entry, other)
    frames, shots = _by_number(main, other) if sync == "frames" else _by_time(main, entry, other)
    if len(frames) < MIN_SHOTS:
        raise InputError(
            f"{entry.video}: matched by {sync}, it does not overlap the part of the main video that is used; "
            'check its "offset" and "sync" in views.json, and decode.start and decode.end'
        )
    if entry.sync is None and sync == "frames" and not _same_rate(main, other):
        notes.append(
            f"{name} has {_rate(other):.3g} frames a second, but is taken to show the main video frame for frame, as "
            'generators do; if a camera filmed it, give it "sync": "time"'
        )
    covered = main.seconds[frames]
    if np.ptp(covered) + 2 * np.diff(covered).mean() < 0.9 * main.seconds[-1]:
        first, last = main.first_frame + frames[[0, -1]]
        notes.append(f"{name} covers only frames {first} to {last} of the main video")

    seen = areas(masks.subject)[shots] > 0
    if not seen.any():
        return Views((), (f"{name} is left out, as no subject was found in it",))
    pictures, subject = (Spool.of(source[int(s)] for s in shots[seen]) for source in (other.frames, masks.subject))
    return Views((View(name, entry.azimuth, entry.elevation, frames[seen], pictures, subject, entry.fov),), (*notes,))


def _sync(main: Footage, entry: ViewEntry, other: Footage) -> Literal["time", "frames"]:
    """A camera shares the main video's clock. A generator shares its frames, and writes them at a rate of its own."""
    if entry.sync:
        return entry.sync
    if entry.offset is not None or entry.rate is not None:
        return "time"
    count, main_count = _length(other), _length(main)
    if count == main_count:
        return "frames"
    if _same_rate(main, other):
        return "time"
    begins_it = count == SV4D_FRAMES < main_count
    if begins_it and np.isclose(_rate(other), SV4D_RATE, rtol=0.01):
        return "frames"
    seconds, main_seconds = count / _rate(other), main_count / _rate(main)
    if abs(seconds - main_seconds) <= max(1.5 / min(_rate(main), _rate(other)), 0.03 * main_seconds):
        return "time"
    if begins_it or abs(count - main_count) == 1:
        return "frames"
    if count > main_count:
        return "time"
    raise InputError(
        f"{entry.video}: it has {count} frames in {seconds:.2f} s and the main video {main_count} in "
        f'{main_seconds:.2f} s; in views.json, give it "sync": "time" if a camera filmed it, or "sync": "frames" if it '
        "shows the main video's first frames"
    )


def _by_number(main: Footage, other: Footage) -> tuple[np.ndarray, np.ndarray]:
    wanted, shown = (footage.first_frame + np.arange(len(footage.seconds)) for footage in (main, other))
    return np.intersect1d(wanted, shown, return_indices=True)[1:]


def _by_time(main: Footage, entry: ViewEntry, other: Footage) -> tuple[np.ndarray, np.ndarray]:
    """The main frames that have a picture within half a frame of the faster video, and those pictures."""
    rate = entry.rate or _rate(other)
    own = (other.first_frame + np.arange(len(other.seconds))) / rate if entry.rate else other.start + other.seconds
    wanted, shown = main.start + main.seconds, own + (entry.offset or 0)
    shots = np.searchsorted((shown[1:] + shown[:-1]) / 2, wanted)
    frames = np.flatnonzero(np.abs(shown[shots] - wanted) <= 0.501 / max(_rate(main), rate))
    return frames, shots[frames]


def _rate(footage: Footage) -> float:
    return float((len(footage.seconds) - 1) / footage.seconds[-1])


def _same_rate(main: Footage, other: Footage) -> bool:
    return bool(np.isclose(_rate(main), _rate(other), rtol=0.01))


def _length(footage: Footage) -> int:
    """The frames of the whole video, or as many as it is known to have."""
    return max(footage.whole_frames, footage.first_frame + len(footage.seconds))
