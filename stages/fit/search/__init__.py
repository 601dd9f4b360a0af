"""Finds the camera, the subject's build and which limb is which, by Gauss-Newton and dynamic programming."""
