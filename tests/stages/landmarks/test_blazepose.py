import numpy as np

from rotorig.flows.demo import ACTOR, creature_rig, walk
from rotorig.flows.demo.film import film
from rotorig.formats.blazepose import BlazePose
from rotorig.formats.pose_model import pose_model
from rotorig.schemas.footage import Footage, Masks
from rotorig.schemas.landmarks import JOINTS, PERSON, middle
from rotorig.schemas.settings.ingest import IngestSettings
from rotorig.schemas.settings.landmarks import LandmarksSettings
from rotorig.stages.ingest import ingest
from rotorig.stages.landmarks import landmarks
from rotorig.stages.landmarks.subject import Subject

from ..fit import acting

BODY = [PERSON.index(f"{side}_{joint}") for joint in JOINTS for side in ("left", "right")]


def test_a_person_is_found_and_a_mirrored_window_gives_the_same_sides(shared, pose_weights):
    farmer = ingest(shared / "data" / "rigs" / "farmer.glb", IngestSettings(points=300))
    poses = acting.standing(farmer.body, 3)
    acting.point_the_arm(farmer.body, poses, "left", np.array([0.5, 0.8, 0.2]))
    filmed = acting.film(farmer, poses, np.arange(3) / 24, azimuth=20, height=0.5, distance=1.5)
    truth, subject = filmed.points.pixels[0], Subject(filmed.footage.frames[0], filmed.masks.subject[0])
    tolerance = 0.1 * np.ptp(truth[:, 1])

    found = landmarks(filmed.footage, filmed.masks, farmer, None, LandmarksSettings(model=pose_weights))
    assert found.lead
    assert np.linalg.norm(found.views[0].pixels - truth, axis=-1)[:, BODY].max() < tolerance

    detector, hips = BlazePose(pose_model(pose_weights)), middle(truth, "hip")
    plain, mirrored = (detector(subject.picture, subject.window(hips, 0.1, 0, flag)) for flag in (False, True))
    assert np.linalg.norm(plain.pixels - mirrored.pixels, axis=-1)[BODY].max() < tolerance
    assert np.linalg.norm(plain.guess - mirrored.guess, axis=-1)[BODY].mean() < 0.12


def test_an_animal_gives_no_landmarks(pose_weights):
    clip = walk(ACTOR, 24)  # Its first three frames alone lie at the limit.
    pictures, masks = map(np.array, zip(*film(creature_rig(ACTOR), clip), strict=True))
    settings = LandmarksSettings(model=pose_weights)
    found = landmarks(Footage(pictures, clip.seconds), Masks(masks), acting.figure(), None, settings)
    assert (found.names, found.views) == ((), ())
    assert "does not look like a person" in found.notes[0]
