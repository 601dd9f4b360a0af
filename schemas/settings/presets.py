"""Named sets of overrides, such as {"fit.weights.mask": 2.0}."""

from typing import Any

PRESETS: dict[str, dict[str, Any]] = {
    "default": {},
    "draft": {
        "decode.max_side": 640,
        "segment.size": 320,
        "segment.gap": 0.34,
        "segment.tolerance": 0.2,
        "ingest.points": 900,
        "landmarks.looks": 1,
        "landmarks.tries": 3,
        "correspond.patches": 130,
        "correspond.renders": 10,
        "correspond.rate": 4,
        "correspond.flow_side": 192,
        "fit.search.points": 700,
        "fit.search.cameras": 2,
        "fit.search.rounds": 2,
        "fit.search.restarts": 2,
        "fit.search.crossings": False,
        "fit.search.supple_rounds": 0,
        "export.preview_height": 256,
    },
    # MorphGS as its authors give it, less the pseudo-views unless they are asked for.
    "published": {
        "landmarks.enabled": False,
        "fit.search.enabled": False,
        "fit.iterations": 5000,
        "fit.batch": 2,
        "fit.learning_rate": 1e-3,
        "fit.weights.mask": 0.33,
        "fit.weights.keypoints": 0.006,
        "fit.weights.anchor": 0,
        "refine.echo": False,
        "refine.calm": False,
        "refine.own_posture": 0,
        "refine.use_examples": False,
        "refine.plant_feet": False,
    },
}
