"""The baseline of the segment stage: transformers' own SAM 2.1 video tracker, at 1024 pixels on every whole frame.

    python benchmarks/stock_sam.py FOLDER [--frames 8]      # FOLDER holds video.mp4 and masks/

Both trackers start from the true mask's box in the first frame. The stock one takes several seconds a frame, and more
as its memory of seven frames fills, so a short run flatters it.
"""

import argparse
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import torch
from masks import overlaps
from transformers import Sam2VideoInferenceSession, Sam2VideoModel

from rotorig.schemas.frames import Frames
from rotorig.schemas.settings.decode import DecodeSettings
from rotorig.schemas.settings.segment import SegmentSettings
from rotorig.stages.decode import decode
from rotorig.stages.segment import masks_from_folder, segment
from rotorig.stages.segment.crop import box_of


@torch.inference_mode()
def stock_masks(frames: Frames, box: Sequence[float], count: int) -> np.ndarray:
    """The masks of the first `count` frames, from a box (left, top, right, bottom) in the first frame's pixels."""
    settings, (height, width) = SegmentSettings(), frames.shape[1:3]
    model = Sam2VideoModel.from_pretrained(settings.model, revision=settings.revision).eval()
    side = model.config.image_size
    # This is what Sam2VideoProcessor does, which cannot be imported without torchvision.
    pixels = np.array([cv2.resize(picture, (side, side)) for picture in frames[:count]]) / 255
    video = torch.as_tensor((pixels - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)).float().permute(0, 3, 1, 2)
    session = Sam2VideoInferenceSession(video, height, width, dtype=torch.float32)
    corners = torch.as_tensor(np.reshape(box, (1, 1, 2, 2)) * side / (width, height)).float()
    prompt = {"point_coords": corners, "point_labels": torch.tensor([[[2, 3]]], dtype=torch.int32)}
    session.add_point_inputs(session.obj_id_to_idx(1), 0, prompt)
    session.obj_with_new_inputs = [1]
    outputs = model.propagate_in_video_iterator(session, start_frame_idx=0)
    return np.array([cv2.resize(output.pred_masks[0, 0].numpy(), (width, height)) > 0 for output in outputs])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--frames", type=int, default=8)
    arguments = parser.parse_args()
    footage, count = decode(arguments.folder / "video.mp4", DecodeSettings()), arguments.frames
    true = masks_from_folder(footage, arguments.folder / "masks").subject[:count]
    footage, box = replace(footage, frames=footage.frames[:count], seconds=footage.seconds[:count]), box_of(true[0])

    trackers = {
        "stock": lambda: stock_masks(footage.frames, box.tolist(), count),
        "rotorig": lambda: segment(footage, SegmentSettings(box=(box / footage.scale).tolist())).subject,
    }
    for name, tracker in trackers.items():
        start, cpu = time.perf_counter(), time.process_time()
        iou = overlaps(tracker(), true).mean()
        seconds, cpu = (time.perf_counter() - start) / count, (time.process_time() - cpu) / count
        print(f"{name:<8} IoU {iou:.3f}  {seconds:.2f} s a frame  {cpu:.2f} CPU s a frame", flush=True)


if __name__ == "__main__":
    main()
