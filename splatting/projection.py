"""One frame's Gaussians to splats, and the gradient back, LANES Gaussians at a time.

`v_name` is the loss's gradient with respect to `name`.
"""

from typing import NamedTuple

import numpy as np

from .falloff import plan_falloff
from .lanes import LANES, Lanes, floor, if_less, kernel, lane_numbers, maximum, minimum, spread, sqrt, total
from .memory import gather, load, scatter, store
from .scene import BLUR, FAR, JACOBIAN_MARGIN, NEAR
from .table import RIGHT, SPLAT_FIELDS, XX, XY, YY, X, Y
from .vectors import Vector, add, cross, dot, gather_vector, mix, rotate, times

# numba would compile a helper anew for each plain integer that it is called with.
_X, _Y, _Z = np.arange(3)


class View(NamedTuple):
    """One frame's geometry. `reach` is how many standard deviations out a Gaussian's alpha is still drawn."""

    means: np.ndarray
    quats_wxyz: np.ndarray
    scales: np.ndarray
    reach: np.ndarray
    T_camera_world: np.ndarray
    K: np.ndarray
    width: int
    height: int


@kernel
def _orientation(quats_wxyz: np.ndarray, first: int) -> tuple[Lanes, Vector, Lanes]:
    """The unit quaternion, and 1 / length."""
    w, xyz = gather(quats_wxyz, first, 0), gather_vector(quats_wxyz, first, _Y)
    shrink = 1 / sqrt(maximum(w * w + dot(xyz, xyz), 1e-24))
    return w * shrink, times(xyz, (shrink, shrink, shrink)), shrink


@kernel
def _row(T: np.ndarray, row: int) -> Vector:
    return spread(T[row, 0]), spread(T[row, 1]), spread(T[row, 2])


@kernel
def _axis(T: np.ndarray, K: np.ndarray, axis: int, size: int, mean: Vector, inverse_z: Lanes) -> tuple:
    """Along one axis of the picture: the centre, and the row (f R_axis - held R_z) / z of its Jacobian.

    `offset` is from the principal point. `held` is that offset, kept to near the picture as gsplat keeps it.
    """
    gain, principal = K[axis, axis] * inverse_z, K[axis, 2]
    offset = gain * (dot(_row(T, axis), mean) + T[axis, 3])
    held = minimum(maximum(offset, -JACOBIAN_MARGIN * size - principal), (1 + JACOBIAN_MARGIN) * size - principal)
    return offset + principal, mix(gain, _row(T, axis), 0 - held * inverse_z, _row(T, _Z)), gain, offset, held


@kernel
def project(view: View, splats: np.ndarray) -> None:
    """covariance = A Aᵀ + BLUR I, where A = J R_camera R(q) S has the rows a and b."""
    means, quats_wxyz, scales, reaches, T, K, width, height = view
    for first in range(0, len(means), LANES):
        mean, scale = gather_vector(means, first, _X), gather_vector(scales, first, _X)
        w, xyz, _ = _orientation(quats_wxyz, first)
        z = dot(_row(T, _Z), mean) + T[2, 3]
        x, along_x, _, _, _ = _axis(T, K, _X, width, mean, 1 / z)
        y, along_y, _, _, _ = _axis(T, K, _Y, height, mean, 1 / z)
        a, b = times(scale, rotate(0 - w, xyz, along_x)), times(scale, rotate(0 - w, xyz, along_y))
        xx, yy, area = dot(a, a) + BLUR, dot(b, b) + BLUR, cross(a, b)
        # Lagrange's identity: xx yy - xy² would cancel for a long thin splat.
        determinant = dot(area, area) + BLUR * (xx + yy - BLUR)
        inverse = 1 / determinant
        reach = gather(reaches, first, 0)
        reach_x, reach_y = reach * sqrt(xx), reach * sqrt(yy)
        left, right = maximum(floor(x - reach_x + 0.5), 0), minimum(floor(x + reach_x + 0.5), width)
        top, bottom = maximum(floor(y - reach_y + 0.5), 0), minimum(floor(y + reach_y + 0.5), height)
        right = if_less(0, minimum(right - left, bottom - top), right, 0)
        right = if_less(z, NEAR, 0, if_less(FAR, z, 0, right))
        right = if_less(0 * (x + y + reach + determinant), 1, right, 0)  # drops whatever is not finite
        curvature, safe_rows = plan_falloff(xx * inverse)
        conic = yy * inverse, 0 - dot(a, b) * inverse, xx * inverse
        fields = (x, y, conic[0], conic[1], conic[2], z, left, right, top, bottom, curvature, safe_rows)
        for field in range(SPLAT_FIELDS):
            scatter(splats, first, field, fields[field])


@kernel
def project_backward(
    view: View,
    splats: np.ndarray,
    sums: np.ndarray,
    v_means: np.ndarray,
    v_quats_wxyz: np.ndarray,
    v_scales: np.ndarray,
    v_T: np.ndarray,
) -> None:
    """With the conic C and the moments m and M of v_log_alpha, v_centre = C m and v_A = C M C A.

    Turning a Gaussian about its own axes has the gradient torque = Σ v_p ^ p over the Jacobian's rows p in those
    axes, so v_q = 2 q (0, torque) / |q|². `v_T` is added to.
    """
    means, quats_wxyz, scales, _, T, K, width, height = view
    v_lanes = np.zeros((3, 4, LANES), np.float32)
    for first in range(0, len(means), LANES):
        mean, scale = gather_vector(means, first, _X), gather_vector(scales, first, _X)
        w, xyz, shrink = _orientation(quats_wxyz, first)
        forward = _row(T, _Z)
        inverse_z = 1 / (dot(forward, mean) + T[2, 3])
        _, along_x, gain_x, offset_x, held_x = _axis(T, K, _X, width, mean, inverse_z)
        _, along_y, gain_y, offset_y, held_y = _axis(T, K, _Y, height, mean, inverse_z)
        p, r = rotate(0 - w, xyz, along_x), rotate(0 - w, xyz, along_y)
        a, b = times(scale, p), times(scale, r)

        xx, xy, yy = gather(splats, first, XX), gather(splats, first, XY), gather(splats, first, YY)
        m_x, m_y = gather(sums, first, X), gather(sums, first, Y)
        m_xx, m_xy, m_yy = gather(sums, first, XX), gather(sums, first, XY), gather(sums, first, YY)
        # Multiplied from the right: forming C M C first would lose a long thin splat's length to rounding.
        v_a, v_b = mix(xx, a, xy, b), mix(xy, a, yy, b)
        v_a, v_b = mix(m_xx, v_a, m_xy, v_b), mix(m_xy, v_a, m_yy, v_b)
        v_a, v_b = mix(xx, v_a, xy, v_b), mix(xy, v_a, yy, v_b)
        v_p, v_r = times(scale, v_a), times(scale, v_b)
        v_scale = add(times(v_a, p), times(v_b, r))
        torque = add(cross(v_p, p), cross(v_r, r))
        v_xyz = mix(2 * shrink * w, torque, 2 * shrink, cross(xyz, torque))

        v_along_x, v_along_y = rotate(w, xyz, v_p), rotate(w, xyz, v_r)
        slip_x, slip_y = offset_x - held_x, offset_y - held_y
        v_x = xx * m_x + xy * m_y - if_less(0, slip_x * slip_x, 0, inverse_z * dot(v_along_x, forward))
        v_y = xy * m_x + yy * m_y - if_less(0, slip_y * slip_y, 0, inverse_z * dot(v_along_y, forward))
        v_log_z = 0 - (v_x * offset_x + v_y * offset_y + dot(v_along_x, along_x) + dot(v_along_y, along_y))
        v_point = v_x * gain_x, v_y * gain_y, v_log_z * inverse_z
        v_forward = mix(0 - held_x * inverse_z, v_along_x, 0 - held_y * inverse_z, v_along_y)
        v_rows = (
            mix(v_point[0], mean, gain_x, v_along_x),
            mix(v_point[1], mean, gain_y, v_along_y),
            mix(v_point[2], mean, spread(1), v_forward),
        )

        drawn = if_less(lane_numbers(), len(means) - first, gather(splats, first, RIGHT), 0)
        scatter(v_quats_wxyz, first, 0, if_less(0, drawn, -2 * shrink * dot(xyz, torque), 0))
        for i in range(3):
            v_mean = v_point[0] * T[0, i] + v_point[1] * T[1, i] + v_point[2] * T[2, i]
            scatter(v_means, first, i, if_less(0, drawn, v_mean, 0))
            scatter(v_scales, first, i, if_less(0, drawn, v_scale[i], 0))
            scatter(v_quats_wxyz, first, i + 1, if_less(0, drawn, v_xyz[i], 0))
            store(v_lanes, (i, 3, 0), load(v_lanes, (i, 3, 0)) + if_less(0, drawn, v_point[i], 0))
            for j in range(3):
                store(v_lanes, (i, j, 0), load(v_lanes, (i, j, 0)) + if_less(0, drawn, v_rows[i][j], 0))
    for i in range(3):
        for j in range(4):
            v_T[i, j] += total(load(v_lanes, (i, j, 0)))
