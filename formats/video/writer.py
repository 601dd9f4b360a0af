"""Writes MP4 files."""

import io
from collections.abc import Iterable
from fractions import Fraction
from functools import partial

import av
import numpy as np
from av.video.reformatter import ColorPrimaries, ColorRange, Colorspace, ColorTrc, VideoReformatter
from jaxtyping import Float

from .timeline import Picture

_TICK = Fraction(1, 90_000)


def encode_video(frames: Iterable[Picture], seconds: Float[np.ndarray, "frame"]) -> bytes:
    """An H.264 MP4 that shows each frame at its time. Odd sides gain one pixel, which yuv420p needs."""
    ticks = np.round((seconds - seconds[0]) / float(_TICK)).astype(int)
    usual = int(np.median(np.diff(ticks))) if len(ticks) > 1 else 3750
    durations = dict(zip(ticks.tolist(), np.diff(ticks, append=ticks[-1] + usual).tolist(), strict=True))
    file = io.BytesIO()
    with av.open(file, "w", format="mp4") as container:
        # Without B-frames, packets keep their order and uneven times give the right total length.
        stream = container.add_stream("libx264", 1 / (usual * _TICK), {"crf": "20", "preset": "superfast", "bf": "0"})
        codec = stream.codec_context
        codec.pix_fmt, codec.time_base, codec.color_range = "yuv420p", _TICK, ColorRange.MPEG
        codec.colorspace, codec.color_primaries, codec.color_trc = 1, ColorPrimaries.BT709, ColorTrc.BT709

        def write(frame: av.VideoFrame | None) -> None:
            for packet in stream.encode(frame):
                packet.duration = durations[packet.pts]
                container.mux(packet)

        to_yuv = partial(VideoReformatter().reformat, dst_colorspace=Colorspace.ITU709, dst_color_range=ColorRange.MPEG)
        for picture, tick in zip(frames, durations, strict=True):
            even = np.pad(picture, [(0, picture.shape[0] % 2), (0, picture.shape[1] % 2), (0, 0)], "edge")
            if not codec.is_open:
                codec.height, codec.width = even.shape[:2]
            frame = to_yuv(av.VideoFrame.from_numpy_buffer(np.ascontiguousarray(even), "rgb24"), format="yuv420p")
            frame.pts, frame.time_base = tick, _TICK
            write(frame)
        write(None)
    return file.getvalue()
