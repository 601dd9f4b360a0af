"""Animates the selected armature with the installed `rotorig` command."""

import bpy

from . import job

bl_info = {
    "name": "rotorig",
    "description": "Animate an armature from a video or from another armature's action",
    "blender": (3, 4, 0),
    "version": (0, 1, 0),
    "location": "3D View > Sidebar > rotorig",
    "category": "Animation",
}


class Preferences(bpy.types.AddonPreferences):
    bl_idname = __name__
    command: bpy.props.StringProperty(
        name="Command", description="The rotorig program, by name or full path", default="rotorig", subtype="FILE_PATH"
    )

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.prop(self, "command")


class Inputs(bpy.types.PropertyGroup):
    video: bpy.props.StringProperty(name="Video", subtype="FILE_PATH")
    source: bpy.props.PointerProperty(
        name="Source", type=bpy.types.Object, poll=lambda self, item: item.type == "ARMATURE"
    )
    pairs: bpy.props.StringProperty(name="Pairs", description="Optional JSON of bone pairs", subtype="FILE_PATH")


class Animate:
    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return (
            context.mode in ("OBJECT", "POSE") and getattr(context.object, "type", "") == "ARMATURE" and not job.running
        )

    def execute(self, context: bpy.types.Context) -> set[str]:
        command = context.preferences.addons[__name__].preferences.command
        try:
            self.start(bpy.path.abspath(command), context, context.scene.rotorig)
        except job.Failure as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        return {"FINISHED"}


class FromVideo(Animate, bpy.types.Operator):
    """Make the selected armature perform the motion in the video"""

    bl_idname, bl_label = "rotorig.from_video", "Animate from Video"

    def start(self, command: str, context: bpy.types.Context, inputs: Inputs) -> None:
        job.from_video(command, context, bpy.path.abspath(inputs.video))


class FromArmature(Animate, bpy.types.Operator):
    """Make the selected armature perform the source's action"""

    bl_idname, bl_label = "rotorig.from_armature", "Animate from Source"

    def start(self, command: str, context: bpy.types.Context, inputs: Inputs) -> None:
        job.from_armature(command, context, inputs.source, bpy.path.abspath(inputs.pairs))


class Cancel(bpy.types.Operator):
    """Stop rotorig"""

    bl_idname, bl_label = "rotorig.cancel", "Cancel"

    def execute(self, context: bpy.types.Context) -> set[str]:
        job.cancel()
        return {"FINISHED"}


class ROTORIG_PT_panel(bpy.types.Panel):
    bl_label, bl_category, bl_space_type, bl_region_type = "rotorig", "rotorig", "VIEW_3D", "UI"

    def draw(self, context: bpy.types.Context) -> None:
        for names, operator in ((["video"], FromVideo), (["source", "pairs"], FromArmature)):
            box = self.layout.box()
            for name in names:
                box.prop(context.scene.rotorig, name)
            box.operator(operator.bl_idname)
        for line in job.status.splitlines():
            self.layout.label(text=line, translate=False)
        if job.running:
            self.layout.operator(Cancel.bl_idname)


CLASSES = (Preferences, Inputs, FromVideo, FromArmature, Cancel, ROTORIG_PT_panel)


@bpy.app.handlers.persistent
def cancel_on_load(*_: object) -> None:
    job.cancel()


def register() -> None:
    for kind in CLASSES:
        bpy.utils.register_class(kind)
    bpy.types.Scene.rotorig = bpy.props.PointerProperty(type=Inputs)
    bpy.app.handlers.load_pre.append(cancel_on_load)


def unregister() -> None:
    job.cancel()
    bpy.app.handlers.load_pre.remove(cancel_on_load)
    del bpy.types.Scene.rotorig
    for kind in reversed(CLASSES):
        bpy.utils.unregister_class(kind)
