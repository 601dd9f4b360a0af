import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from rotorig.kinematics.ik import jacobian, reach
from rotorig.kinematics.rotations import MIRROR_POINT, MIRROR_ROTVEC, exp, log, nearest_rotation
from rotorig.kinematics.skeleton import descendants, pose_bones, to_local, to_world
from rotorig.kinematics.skinning import skin

generators = st.integers(0, 2**32 - 1).map(np.random.default_rng)


def random_tree(rng, count=7):
    parents = np.array([-1, *(rng.integers(bone) for bone in range(1, count))])
    return parents, rng.normal(size=(count, 3)), rng.uniform(-1, 1, (2, count, 3))


def carried(parents, joints, turns, points, bones):
    return skin(points, bones[:, None], np.ones((len(bones), 1)), pose_bones(parents, joints, turns))


@given(generators)
def test_log_undoes_exp(rng):
    rotvecs = rng.uniform(-1.7, 1.7, (3, 4, 3))
    np.testing.assert_allclose(log(exp(rotvecs)), rotvecs, atol=1e-9)


@given(generators)
def test_a_mirrored_rotation_moves_mirrored_points(rng):
    rotvec, point = rng.normal(size=(2, 3))
    np.testing.assert_allclose(exp(rotvec * MIRROR_ROTVEC) @ (point * MIRROR_POINT), exp(rotvec) @ point * MIRROR_POINT)


@given(generators)
def test_the_nearest_rotation_drops_scale_and_is_never_a_reflection(rng):
    turn = exp(rng.normal(size=3))
    np.testing.assert_allclose(nearest_rotation(turn * rng.uniform(0.1, 100, 3)), turn, atol=1e-9)
    np.testing.assert_allclose(np.linalg.det(nearest_rotation(rng.normal(size=(5, 3, 3)))), 1)


@given(generators)
def test_to_local_undoes_to_world(rng):
    parents, _, rotvecs = random_tree(rng)
    np.testing.assert_allclose(to_local(parents, to_world(parents, exp(rotvecs))), exp(rotvecs), atol=1e-9)


@given(generators)
def test_a_posed_joint_stays_on_its_parent(rng):
    parents, joints, rotvecs = random_tree(rng)
    own, parent = (carried(parents, joints, exp(rotvecs), joints[1:], by) for by in (np.arange(1, 7), parents[1:]))
    np.testing.assert_allclose(own, parent, atol=1e-9)


def test_descendants():
    assert descendants(np.array([-1, 0, 1, 0]))[1].tolist() == [False, True, True, False]


@given(generators)
def test_the_jacobian_matches_finite_differences(rng):
    parents, joints, rotvecs = random_tree(rng)
    points, bones, nudge = rng.normal(size=(4, 3)), rng.integers(7, size=4), 1e-7 * rng.normal(size=(7, 3))
    before, after = (carried(parents, joints, exp(rotvecs) @ exp(by), points, bones) for by in (0 * nudge, nudge))
    J = jacobian(parents, joints, pose_bones(parents, joints, exp(rotvecs)), before, bones)
    np.testing.assert_allclose(np.einsum("tpabc,bc->tpa", J, nudge), after - before, atol=1e-11)


def test_ik_reaches_and_leaves_locked_bones_alone():
    parents, joints = np.array([-1, 0, 1]), np.array([[0, 1, 0], [0, 0.9, 0], [0, 0.5, 0.1]])
    foot, bone, shift = np.zeros((1, 3)), np.array([2]), np.array([[[0.02, 0.08, 0.1]]])
    rotvecs = reach(parents, joints, np.zeros((1, 3, 3)), foot, bone, shift, np.array([[0], [200], [200]]) * np.ones(3))
    np.testing.assert_allclose(carried(parents, joints, exp(rotvecs), foot, bone), shift, atol=2e-3)
    assert not rotvecs[:, 0].any()


def test_the_nearest_rotation_is_the_svds_however_near_the_matrix_is():
    noise = np.random.default_rng(0).normal(size=(6, 20, 3, 3))
    matrices = exp(noise[..., 0]) + noise * np.array([0, 1e-12, 1e-7, 1e-5, 1e-3, 1])[:, None, None, None]
    matrices[:, 0] *= [1, 1, -1.00001]
    u, _, vt = np.linalg.svd(matrices)
    u[..., 2] *= np.linalg.det(u @ vt)[..., None]
    assert np.abs(nearest_rotation(matrices) - u @ vt).max() < 1e-13


def test_a_long_clip_is_posed_as_its_frames_are_and_a_scale_of_zero_has_a_local_transform():
    parents, turns = np.array([-1, 0, 1]), exp(np.random.default_rng(0).normal(size=(600, 3, 3)))
    world = pose_bones(parents, np.eye(3), turns)
    assert np.array_equal(world[-1], pose_bones(parents, np.eye(3), turns[-1]))
    world[0, 1, :3, :3] = 0
    assert np.isfinite(to_local(parents, world)).all()
