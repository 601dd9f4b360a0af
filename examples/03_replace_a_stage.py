"""A refine stage that exaggerates the motion. Run `rotorig demo` first, in the same folder. Then run this file, or:

rotorig rerun animated -o rotorig-demo/exaggerated.glb --set replace.refine=examples/03_replace_a_stage.py:exaggerate

Change GAIN and run it again: the file's content is part of the stage's key.
"""

from dataclasses import replace

from rotorig.flows import rerun
from rotorig.schemas.body import Poses
from rotorig.schemas.character import Character
from rotorig.schemas.fit import Fit
from rotorig.schemas.hints import Corrections
from rotorig.schemas.motion import Motion
from rotorig.schemas.settings.refine import RefineSettings
from rotorig.stages.refine import refine

GAIN = 1.5


def exaggerate(character: Character, fit: Fit, corrections: Corrections | None, settings: RefineSettings) -> Motion:
    """Every joint but the root swings further about its mean. The stock stage then plants the feet."""
    rotvecs = fit.poses.rotvecs.copy()
    rotvecs[:, 1:] += (GAIN - 1) * (rotvecs[:, 1:] - rotvecs[:, 1:].mean(axis=0))
    return refine(character, replace(fit, poses=Poses(rotvecs, fit.poses.root)), corrections, settings)


if __name__ == "__main__":
    own = {"replace.refine": f"{__file__}:exaggerate"}
    print("wrote", rerun("animated", output="rotorig-demo/exaggerated.glb", settings=own).output)
