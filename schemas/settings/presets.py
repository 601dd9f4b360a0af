"""Named sets of overrides, such as {"fit.weights.mask": 2.0}."""

from typing import Any

PRESETS: dict[str, dict[str, Any]] = {
    "default": {},
    # MorphGS as its authors give it, less the pseudo-views.
    "published": {
        "fit.search.enabled": False,
        "fit.iterations": 5000,
        "fit.batch": 2,
        "fit.learning_rate": 1e-3,
        "fit.weights.mask": 0.33,
        "fit.weights.keypoints": 0.006,
        "fit.weights.symmetry": 0,
        "fit.weights.anchor": 0,
        "refine.echo": False,
        "refine.calm": False,
        "refine.own_posture": 0,
        "refine.use_examples": False,
        "refine.plant_feet": False,
    },
}
