"""The CUDA back end: gsplat."""

import functools
import importlib
import logging

import torch

from .scene import BLUR, FAR, NEAR, Cameras, Gaussians, Rendering


@functools.cache
def gsplat_is_built() -> bool:
    """Load gsplat's kernels, building them at first use, and say once if that fails. Call only where CUDA is."""
    try:
        if importlib.import_module("gsplat.cuda._backend")._C is not None:
            return True
        cause = "no CUDA toolkit was found"
    except Exception as error:  # compilers, ninja and the loader each fail in their own way
        cause = f"{type(error).__name__}: {error}".splitlines()[0]
    logging.getLogger(__name__).warning("gsplat cannot build its kernels (%s); rendering on the CPU instead", cause)
    return False


def render_gsplat(gaussians: Gaussians, cameras: Cameras) -> Rendering:
    """One call for the batch: each frame is a scene with one camera."""
    import gsplat

    batch = len(gaussians.means)
    image, alpha, _ = gsplat.rasterization(
        means=gaussians.means.float(),
        quats=gaussians.quats_wxyz.float(),
        scales=gaussians.scales.float().expand(batch, -1, -1),
        opacities=gaussians.opacities.float().expand(batch, -1),
        colors=gaussians.colours.float().expand(batch, -1, -1),
        viewmats=cameras.T_camera_world.to(gaussians.means.device, torch.float32)[:, None],
        Ks=cameras.K.detach().to(gaussians.means.device, torch.float32)[:, None],
        width=cameras.width,
        height=cameras.height,
        near_plane=NEAR,
        far_plane=FAR,
        eps2d=BLUR,
        packed=False,  # packing pays when most Gaussians are out of view, and ours are all in it
    )
    return image[:, 0], alpha[:, 0, :, :, 0]
