"""Times the decode stage beside FFmpeg's bare decoding of the same file.

python benchmarks/decode.py VIDEO ...
"""

import argparse
import time
from pathlib import Path

import av

from rotorig.schemas.settings.decode import DecodeSettings
from rotorig.stages.decode import decode


def bare(video: Path) -> None:
    with av.open(str(video)) as container:
        container.streams.video[0].thread_type = "AUTO"
        for _ in container.decode(video=0):
            pass


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("videos", nargs="+", type=Path)
    for video in parser.parse_args().videos:
        start = time.process_time()
        bare(video)
        middle = time.process_time()
        count = len(decode(video, DecodeSettings()).frames)
        alone, stage = (1000 * seconds / count for seconds in (middle - start, time.process_time() - middle))
        print(f"{video.name}: {alone:.1f} CPU ms a frame bare, {stage:.1f} in the stage ({stage / alone:.2f} times)")


if __name__ == "__main__":
    main()
