"""A rig and its new clips as UsdSkel. This needs usd-core."""

# pxr fills its modules as they load, so a type checker finds them empty.
# pyright: reportAttributeAccessIssue=false
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from jaxtyping import Bool
from pxr import Gf, Sdf, Tf, Usd, UsdGeom, UsdShade, UsdSkel, UsdUtils, Vt

from ..kinematics.rotations import unit
from ..kinematics.skeleton import compose
from ..schemas.rig import Clip, Rig
from .gltf.colours import to_linear
from .gltf.writer import without_flips
from .timing import frame_rate
from .usd_skeleton import Joints, one_skeleton

ROOT = "/Character"


def to_usd(rig: Rig, clips: Sequence[Clip], keys: Sequence[Bool[np.ndarray, "frame"]], ending: str) -> bytes:
    """The first clip plays. Several are the variants of the set "clip" on the root."""
    stage, joints, rate = Usd.Stage.CreateInMemory(), one_skeleton(rig), max(map(frame_rate, clips))
    root = UsdSkel.Root.Define(stage, ROOT).GetPrim()
    stage.SetDefaultPrim(root)
    UsdGeom.SetStageUpAxis(stage, UsdGeom.Tokens.y)
    if rig.up != "y":
        UsdGeom.Xformable(root).AddTransformOp().Set(
            Gf.Matrix4d(1).SetRotate(Gf.Matrix3d(rig.R_level_world.T.tolist()))
        )
    UsdGeom.SetStageMetersPerUnit(stage, 1)
    stage.SetTimeCodesPerSecond(rate)
    stage.SetFramesPerSecond(rate)
    stage.SetStartTimeCode(0)
    stage.SetEndTimeCode(max(_time_codes(clip, rate)[-1] for clip in clips))

    names, paths = _identifiers([rig.skeleton.names[node] for node in joints.node]), []
    for name, parent in zip(names, joints.parents, strict=True):
        paths.append(f"{paths[parent]}/{name}" if parent >= 0 else name)
    skeleton = UsdSkel.Skeleton.Define(stage, f"{ROOT}/Skeleton")
    skeleton.CreateJointsAttr(paths)
    # USD's matrices take row vectors.
    skeleton.CreateBindTransformsAttr(Vt.Matrix4dArray.FromNumpy(joints.bind.mT.copy()))
    skeleton.CreateRestTransformsAttr(Vt.Matrix4dArray.FromNumpy(compose(*joints.local(rig.skeleton)).mT.copy()))
    _add_mesh(stage, rig, joints).CreateSkeletonRel().SetTargets([skeleton.GetPath()])

    source, titles = UsdSkel.BindingAPI.Apply(skeleton.GetPrim()), _identifiers([clip.name for clip in clips])
    for title, clip, kept in zip(titles, clips, keys, strict=True):
        animation = UsdSkel.Animation.Define(stage, f"{ROOT}/Skeleton/{title}")
        animation.CreateJointsAttr(paths)
        _add_keys(animation, _time_codes(clip, rate)[kept], *(values[kept] for values in joints.local(clip)))
        if len(clips) == 1:
            source.CreateAnimationSourceRel().SetTargets([animation.GetPath()])
            continue
        variants = root.GetVariantSets().AddVariantSet("clip")
        variants.AddVariant(title)
        variants.SetVariantSelection(title)
        with variants.GetVariantEditContext():
            source.CreateAnimationSourceRel().SetTargets([animation.GetPath()])
        variants.SetVariantSelection(titles[0])
    return _saved(stage, ending)


def _add_mesh(stage: Usd.Stage, rig: Rig, joints: Joints) -> UsdSkel.BindingAPI:
    skin, points, mesh = rig.skin, joints.points, UsdGeom.Mesh.Define(stage, f"{ROOT}/Mesh")
    mesh.CreatePointsAttr(Vt.Vec3fArray.FromNumpy(points))
    mesh.CreateExtentAttr(Vt.Vec3fArray.FromNumpy(np.array([points.min(axis=0), points.max(axis=0)])))
    mesh.CreateFaceVertexCountsAttr(Vt.IntArray.FromNumpy(np.full(len(skin.faces), 3)))
    mesh.CreateFaceVertexIndicesAttr(Vt.IntArray.FromNumpy(skin.faces.ravel()))
    mesh.CreateSubdivisionSchemeAttr(UsdGeom.Tokens.none)
    mesh.CreateDoubleSidedAttr(True)
    # A glTF repeats its vertices along hard edges, so those stay hard.
    normals, (a, b, c) = np.zeros_like(points), points[skin.faces.T]
    np.add.at(normals, skin.faces, np.cross(b - a, c - a)[:, None])
    mesh.CreateNormalsAttr(Vt.Vec3fArray.FromNumpy(unit(normals)))
    mesh.CreateDisplayColorPrimvar(UsdGeom.Tokens.uniform).Set(Vt.Vec3fArray.FromNumpy(to_linear(skin.face_colours)))
    UsdShade.MaterialBindingAPI.Apply(mesh.GetPrim()).Bind(_add_material(stage))

    binding, width = UsdSkel.BindingAPI.Apply(mesh.GetPrim()), skin.weights.shape[1]
    binding.CreateJointIndicesPrimvar(False, width).Set(Vt.IntArray.FromNumpy(joints.of_binding[skin.bindings].ravel()))
    binding.CreateJointWeightsPrimvar(False, width).Set(Vt.FloatArray.FromNumpy(skin.weights.ravel()))
    return binding


def _add_material(stage: Usd.Stage) -> UsdShade.Material:
    """A plain surface in the mesh's own colours."""
    material, types = UsdShade.Material.Define(stage, f"{ROOT}/Material"), Sdf.ValueTypeNames
    colour, surface = (UsdShade.Shader.Define(stage, f"{ROOT}/Material/{name}") for name in ("Colour", "Surface"))
    colour.CreateIdAttr("UsdPrimvarReader_float3")
    colour.CreateInput("varname", types.String).Set("displayColor")
    surface.CreateIdAttr("UsdPreviewSurface")
    surface.CreateInput("diffuseColor", types.Color3f).ConnectToSource(colour.CreateOutput("result", types.Float3))
    material.CreateSurfaceOutput().ConnectToSource(surface.CreateOutput("surface", types.Token))
    return material


def _add_keys(
    animation: UsdSkel.Animation,
    times: np.ndarray,
    translation: np.ndarray,
    rotation_xyzw: np.ndarray,
    scale: np.ndarray,
) -> None:
    for attribute, kind, values in (
        (animation.CreateTranslationsAttr(), Vt.Vec3fArray, translation),
        (animation.CreateRotationsAttr(), Vt.QuatfArray, without_flips(rotation_xyzw, rotation_xyzw[0])),
        (animation.CreateScalesAttr(), Vt.Vec3hArray, scale),
    ):
        values = values.astype(np.float16 if kind is Vt.Vec3hArray else np.float32)
        for time, pose in zip(times[:1] if (values == values[0]).all() else times, values, strict=False):
            attribute.Set(kind.FromNumpy(pose), float(time))


def _time_codes(clip: Clip, rate: float) -> np.ndarray:
    codes = clip.seconds * rate
    return codes.round() if np.abs(codes - codes.round()).max() < 0.02 else codes


def _identifiers(names: list[str]) -> list[str]:
    """Distinct, and of the letters that a path may have."""
    taken: dict[str, None] = {}
    for name in map(Tf.MakeValidIdentifier, names):
        options = (f"{name}_{number}" if number else name for number in range(len(names)))
        taken[next(option for option in options if option not in taken)] = None
    return list(taken)


def _saved(stage: Usd.Stage, ending: str) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / f"character{ending}"
        layer = file.with_suffix(".usdc") if ending == ".usdz" else file
        stage.GetRootLayer().Export(str(layer))
        if ending == ".usdz":
            UsdUtils.CreateNewUsdzPackage(str(layer), str(file))
        return file.read_bytes()
