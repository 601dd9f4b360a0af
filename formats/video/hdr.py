"""Maps HDR pictures (ITU-R BT.2100) to sRGB."""

from functools import cache

import cv2
import numpy as np
from jaxtyping import Float, UInt8, UInt16

_WHITE_NITS = 203
"""Diffuse white, by BT.2408. Light is counted in these units."""
_HLG_PEAK_NITS = 1000
_KNEE = 0.5
_LUMINANCE = np.array([[0.2627, 0.6780, 0.0593]], np.float32)
_BT709_FROM_BT2020 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]], np.float32
)
_LEVELS = 65535


def tone_mapped(
    signal: UInt16[np.ndarray, "height width channel"], is_hlg: bool, is_wide: bool
) -> UInt8[np.ndarray, "height width channel"]:
    """Light up to the knee k is kept. Above it the brightest channel x becomes 1 - (1 - k)^2 / (x + 1 - 2 k).

    That curve has slope 1 at the knee and never clips. The other channels follow in proportion, which keeps the hue.
    """
    light = (_hlg_light() if is_hlg else _pq_light()).take(signal[..., :3])
    if is_hlg:  # The display's system gamma of 1.2 acts on luminance.
        light *= cv2.pow(cv2.transform(light, _LUMINANCE), 0.2).reshape(*light.shape[:2], 1)
    if is_wide:
        light = cv2.transform(light, _BT709_FROM_BT2020)
    brightest = np.maximum(np.maximum(light[..., 0], light[..., 1]), np.maximum(light[..., 2], _KNEE))
    light *= (_LEVELS * (1 - (1 - _KNEE) ** 2 / (brightest + (1 - 2 * _KNEE))) / brightest)[..., None]
    picture = _srgb().take(np.maximum(light, 0, out=light).astype(np.uint16))
    return picture if signal.shape[2] == 3 else np.dstack([picture, (signal[..., 3] >> 8).astype(np.uint8)])


@cache
def _pq_light() -> Float[np.ndarray, "level"]:
    power = np.linspace(0, 1, _LEVELS + 1) ** (32 / 2523)
    nits = 10_000 * (np.maximum(power - 107 / 128, 0) / (2413 / 128 - 2392 / 128 * power)) ** (8192 / 1305)
    return (nits / _WHITE_NITS).astype(np.float32)


@cache
def _hlg_light() -> Float[np.ndarray, "level"]:
    """Scene light, scaled so that it is the display's light once raised to the system gamma."""
    signal = np.linspace(0, 1, _LEVELS + 1)
    scene = np.where(signal <= 0.5, signal**2 / 3, (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12)
    return (scene * (_HLG_PEAK_NITS / _WHITE_NITS) ** (1 / 1.2)).astype(np.float32)


@cache
def _srgb() -> UInt8[np.ndarray, "level"]:
    light = np.linspace(0, 1, _LEVELS + 1)
    signal = np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    return (255 * signal).round().astype(np.uint8)
