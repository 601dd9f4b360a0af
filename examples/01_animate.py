"""Animates a character and reads one stage's artifact. Run `rotorig demo` first, in the same folder."""

from rotorig.flows import animate
from rotorig.schemas.motion import Motion
from rotorig.storage import Workspace

result = animate("rotorig-demo/walk.mp4", "rotorig-demo/creature.glb", "rotorig-demo/animated.glb")
print(f"{result.output}: confidence {result.run.confidence:.2f}")

motion = Workspace(".rotorig").read(result.stages["refine"].key, Motion)
for limb, down in zip(motion.limbs, motion.contacts.mean(axis=0), strict=True):
    print(f"{limb} is on the floor {down:.0%} of the time")
