"""Reads and writes video files, through PyAV."""

import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.error import FFmpegError
from av.stream import Disposition
from av.video.reformatter import ColorPrimaries, ColorRange, Colorspace, ColorTrc, VideoReformatter
from jaxtyping import Float, UInt8

from ..schemas.errors import InputError
from ..schemas.settings.decode import DecodeSettings

Picture = UInt8[np.ndarray, "height width rgb"]

MIN_FRAMES = 3
_UNTAGGED_MATRIX = 2  # FFmpeg's AVCOL_SPC_UNSPECIFIED
_TICK = Fraction(1, 90_000)


def check_video(path: Path, settings: DecodeSettings | None = None) -> int:
    """Refuses a video that cannot be used, having decoded only its first frame. Returns its number of frames."""
    limit = (settings or DecodeSettings()).max_frames
    count = 0
    with _opened(path) as (container, stream):
        for packet in container.demux(stream):
            if packet.is_corrupt:
                raise InputError(f"{path}: the video is damaged or cut short after {count} frames")
            count += packet.size > 0 and not packet.is_discard
            if count > limit:
                raise InputError(f"{path}: the video has over {limit} frames; trim it, or raise decode.max_frames")
    require_length(path, count)
    with _opened(path) as (container, stream):
        if next(container.decode(stream), None) is None:
            raise InputError(f"{path}: no frame of the video can be decoded")
    return count


def require_length(path: Path, frames: int) -> None:
    if frames < MIN_FRAMES:
        raise InputError(f"{path}: the video is too short: motion needs {MIN_FRAMES} frames, and it has {frames}")


def read_video(path: Path, max_side: int) -> Iterator[tuple[Picture, float, float]]:
    """Each frame, upright and with square pixels; its time in seconds; and the factor by which it was scaled."""
    with _opened(path) as (container, stream):
        stream.thread_type = "AUTO"
        reformatter, size, scale, seconds = VideoReformatter(), None, 1.0, -np.inf
        interval = 1 / float(stream.guessed_rate or 25)
        for frame in container.decode(stream):
            if size is None:  # A stream may change its size on the way; the first frame's holds for all.
                shown = frame.width * float(stream.sample_aspect_ratio or 1), frame.height
                scale = min(1.0, max_side / max(shown))
                size = [max(1, round(side * scale)) for side in shown]
            rgb = reformatter.reformat(frame, size[0], size[1], "rgb24", _assumed_matrix(frame), interpolation="AREA")
            if frame.pts is not None and frame.time > seconds:
                seconds = frame.time
            else:  # Raw streams carry no times, and joined ones start again.
                seconds = seconds + interval if np.isfinite(seconds) else 0.0
            yield _upright(rgb.to_ndarray(), frame), seconds, scale


def encode_video(frames: Iterable[Picture], seconds: Float[np.ndarray, "frame"]) -> bytes:
    """An H.264 MP4 that shows each frame at its time. Odd sides gain one pixel, which yuv420p needs."""
    ticks = np.round((seconds - seconds[0]) / float(_TICK)).astype(int)
    usual = int(np.median(np.diff(ticks))) if len(ticks) > 1 else 3750
    durations = dict(zip(ticks.tolist(), np.diff(ticks, append=ticks[-1] + usual).tolist(), strict=True))
    file = io.BytesIO()
    with av.open(file, "w", format="mp4") as container:
        # Without B-frames, packets keep their order and uneven times give the right total length.
        stream = container.add_stream("libx264", 1 / (usual * _TICK), {"crf": "18", "preset": "veryfast", "bf": "0"})
        codec = stream.codec_context
        codec.pix_fmt, codec.time_base, codec.color_range = "yuv420p", _TICK, ColorRange.MPEG
        codec.colorspace, codec.color_primaries, codec.color_trc = 1, ColorPrimaries.BT709, ColorTrc.BT709

        def write(frame: av.VideoFrame | None) -> None:
            for packet in stream.encode(frame):
                packet.duration = durations[packet.pts]
                container.mux(packet)

        for picture, tick in zip(frames, durations, strict=True):
            even = np.pad(picture, [(0, picture.shape[0] % 2), (0, picture.shape[1] % 2), (0, 0)], "edge")
            if not codec.is_open:
                codec.height, codec.width = even.shape[:2]
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(even), "rgb24")
            frame = frame.reformat(format="yuv420p", dst_colorspace=Colorspace.ITU709, dst_color_range=ColorRange.MPEG)
            frame.pts, frame.time_base = tick, _TICK
            write(frame)
        write(None)
    return file.getvalue()


@contextmanager
def _opened(path: Path) -> Iterator[tuple[InputContainer, av.VideoStream]]:
    if not path.is_file():
        raise InputError(f"{path}: {'not a video file' if path.exists() else 'no such file'}")
    try:
        # The path is absolute so that FFmpeg cannot take a name with a colon for a URL.
        with av.open(str(path.absolute()), metadata_errors="replace") as container:
            streams = [s for s in container.streams.video if not s.disposition & Disposition.attached_pic]
            if not streams:
                raise InputError(f"{path}: the file holds no video")
            yield container, streams[0]
    except FFmpegError as error:
        raise InputError(f"{path}: cannot be read as a video ({error.strerror})") from error


def _assumed_matrix(frame: av.VideoFrame) -> Colorspace | None:
    """Players take untagged HD video for BT.709, where FFmpeg would take BT.601."""
    is_hd = max(frame.width, frame.height) >= 1280
    is_jpeg = frame.color_range == ColorRange.JPEG
    return Colorspace.ITU709 if frame.colorspace == _UNTAGGED_MATRIX and is_hd and not is_jpeg else None


def _upright(picture: Picture, frame: av.VideoFrame) -> Picture:
    """Applies the display matrix, x' = a x + c y and y' = b x + d y, to the nearest quarter turn or mirror image."""
    matrix = frame.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return picture
    (a, b), (c, d) = np.frombuffer(bytes(matrix), np.int32).reshape(3, 3)[:2, :2]
    if abs(b) > abs(a):
        picture, a, d = picture.swapaxes(0, 1), c, b
    return picture[:: -1 if d < 0 else 1, :: -1 if a < 0 else 1]
