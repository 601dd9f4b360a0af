"""Rotations, skeletons, skinning and IK."""
