"""Finds the subject in a generated picture, whose ground is plain but seldom exactly white."""

import cv2
import numpy as np
from jaxtyping import Bool, UInt8

NEAR_GROUND, LIKE_GROUND = 16, 5
"""Steps of 8-bit colour from the ground's: for one pixel, and for the mean of a patch that the subject encloses."""
SPECK = 0.05
"""A piece of less than this share of the largest is noise."""
SMALLEST = 0.002
"""The least share of the picture that a subject takes."""


def cut_out(picture: UInt8[np.ndarray, "height width channel"]) -> Bool[np.ndarray, "height width"]:
    """All false where there is no subject, or no plain ground to tell it from."""
    if picture.shape[2] == 4:
        return picture[..., 3] > 127
    distance = np.abs(picture - np.median(_rim(picture), axis=0)).max(2)
    ground = distance <= NEAR_GROUND
    if _rim(ground).mean() < 0.6:
        return np.zeros_like(ground)

    # An enclosed patch is a gap between limbs if it is just like the ground, and otherwise a pale part of the subject.
    patches = cv2.connectedComponents(ground.view(np.uint8), connectivity=4)[1].ravel()
    is_subject = np.bincount(patches, distance.ravel()) > LIKE_GROUND * np.bincount(patches)
    is_subject[_rim(patches.reshape(ground.shape))] = False
    is_subject[0] = True

    subject = is_subject[patches].reshape(ground.shape)
    pieces = cv2.connectedComponents(subject.view(np.uint8))[1]
    sizes = np.bincount(pieces.ravel())
    sizes[0] = 0
    return (sizes >= SPECK * sizes.max())[pieces] & (sizes.max() >= SMALLEST * subject.size)


def _rim(picture: np.ndarray) -> np.ndarray:
    return np.concatenate([picture[0], picture[-1], picture[:, 0], picture[:, -1]])
