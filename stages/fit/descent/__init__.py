"""MorphGS: reshapes, poses and renders the character until it explains the footage."""
