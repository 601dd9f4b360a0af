import cv2
import numpy as np
import pytest

from rotorig.schemas.footage import Footage

HEIGHT, WIDTH = 240, 320


def terrain(seed):
    rng = np.random.default_rng(seed)
    noise = sum(cv2.resize(rng.normal(size=(n, 2 * n)), (800, 400), interpolation=cv2.INTER_CUBIC) for n in (9, 30, 90))
    return np.clip((90, 130, 70) + 14 * noise[..., None], 0, 255).astype(np.uint8)


def creature(x, phase):
    mask = np.zeros((HEIGHT, WIDTH), np.uint8)
    cv2.ellipse(mask, (x, 110), (42, 20), 0, 0, 360, 1, -1)
    cv2.circle(mask, (x + 46, 88), 15, 1, -1)
    for hip, sign in (-26, 1), (26, -1):
        cv2.line(mask, (x + hip, 115), (x + hip + round(sign * 16 * np.sin(phase)), 175), 1, 6)
    return mask > 0


@pytest.fixture(scope="session")
def film():
    """Films a creature at each x of `path` (None: absent), by a camera that moves `pan` pixels a frame."""

    def film(path, *, pan=0, skyline_pan=None, stride=0.9, statue=None):
        rng, frames, masks = np.random.default_rng(0), [], []
        for index, x in enumerate(path):
            picture = terrain(1)[:HEIGHT, pan * index :][:, :WIDTH].copy()
            if skyline_pan is not None:
                picture[:70] = terrain(2)[:70, skyline_pan * index :][:, :WIDTH]
            if statue is not None:
                picture[creature(statue, 1)] = (60, 70, 200)
            masks.append(np.zeros((HEIGHT, WIDTH), bool) if x is None else creature(x, stride * index))
            picture[masks[-1]] = (190, 90, 50)
            frames.append(np.clip(picture + rng.normal(0, 2, picture.shape), 0, 255).astype(np.uint8))
        return Footage(np.array(frames), np.arange(len(frames)) / 12), np.array(masks)

    return film
