"""Scores automatic masks against true ones, and times them.

    python benchmarks/masks.py                      # cows, bear, lucia and flamingo
    python benchmarks/masks.py FOLDER ...           # folders that hold video.mp4 and masks/
    python benchmarks/masks.py --person FOLDER ...  # as for a humanoid rig

Seconds cover the whole segment stage, loading the model included; the first video also pays for importing torch.
"""

import argparse
import time
from pathlib import Path

import numpy as np

from rotorig.schemas.footage import Expected
from rotorig.schemas.frames import Frames
from rotorig.schemas.settings.decode import DecodeSettings
from rotorig.schemas.settings.segment import SegmentSettings
from rotorig.stages.decode import decode
from rotorig.stages.segment import masks_from_folder, segment

VIDEOS = Path(__file__).resolve().parents[2] / "shared" / "data" / "videos"


def overlaps(found: Frames, true: Frames) -> np.ndarray:
    """Each frame's intersection over union; 1 where both masks are empty."""
    both, either = np.array([[(a & b).sum(), (a | b).sum()] for a, b in zip(found, true, strict=True)]).T
    return np.divide(both, either, out=np.ones(len(either)), where=either > 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    usual = [VIDEOS / name for name in ("cows", "bear", "lucia", "flamingo")]
    parser.add_argument("folders", nargs="*", type=Path, default=usual)
    for name in "size", "gap", "tolerance":
        parser.add_argument(f"--{name}", default=getattr(SegmentSettings(), name), help=f"the setting segment.{name}")
    parser.add_argument("--person", action="store_true", help="let BlazePose give the masks where it can")
    arguments = parser.parse_args()
    settings = SegmentSettings(size=arguments.size, gap=arguments.gap, tolerance=arguments.tolerance)

    print(f"{'video':<32}{'frames':>7}{'IoU':>7}{'worst':>7}{'seconds':>9}{'CPU s':>7}")
    means = []
    for folder in arguments.folders:
        footage = decode(folder / "video.mp4", DecodeSettings())
        true = masks_from_folder(footage, folder / "masks")
        start, cpu_start = time.perf_counter(), time.process_time()
        found = segment(footage, settings, Expected(arguments.person))
        seconds, cpu = time.perf_counter() - start, time.process_time() - cpu_start
        iou = overlaps(found.subject, true.subject)
        means.append(iou.mean())
        print(
            f"{folder.name:<32}{len(iou):>7}{iou.mean():>7.3f}{iou.min():>7.3f}{seconds:>9.1f}{cpu:>7.0f}", flush=True
        )
        for note in found.notes:
            print(f"  {note}")
    print(f"{'mean':<39}{np.mean(means):>7.3f}")


if __name__ == "__main__":
    main()
