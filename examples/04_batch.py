"""A folder of videos into one character file. Run `rotorig demo` first, in the same folder."""

import shutil
from pathlib import Path

from rotorig.flows import batch

videos = Path("rotorig-demo/videos")
videos.mkdir(exist_ok=True)
shutil.copy("rotorig-demo/walk.mp4", videos)
(videos / "broken.mp4").write_text("One bad video does not stop the rest.")

summary = batch(videos, "rotorig-demo/creature.glb", "rotorig-demo/batch", together=True, settle=0)
for entry in (*summary.videos, *summary.together):
    print(f"{entry.video}: {entry.status}: {entry.error or entry.output}")
