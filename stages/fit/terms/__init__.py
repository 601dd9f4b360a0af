"""The objective is the sum of these terms. The solver, the sweeps, the ranking and the verdict all read this list."""

from .balance import BALANCE
from .build import BUILD
from .collision import COLLISION
from .colours import COLOURS
from .contact import CONTACT
from .course import COURSE
from .directions import DIRECTIONS
from .facing import FACING
from .features import FEATURES
from .floor import FLOOR
from .flow import FLOW
from .gait import GAIT
from .gravity import GRAVITY
from .horizon import HORIZON
from .landmarks import LANDMARKS
from .limits import LIMITS
from .matches import MATCHES
from .outline import OUTLINE
from .outside import OUTSIDE
from .posture import POSTURE
from .reach import REACH
from .smoothness import SMOOTHNESS
from .upright import UPRIGHT

DATA_TERMS = (OUTSIDE, OUTLINE, MATCHES, LANDMARKS, DIRECTIONS, CONTACT, FEATURES, FLOW, COLOURS)
POSE_PRIORS = (POSTURE, UPRIGHT, LIMITS, REACH, FLOOR, GRAVITY, COLLISION)
CLIP_PRIORS = (SMOOTHNESS, BUILD, HORIZON, COURSE, FACING, GAIT, BALANCE)
TERMS = DATA_TERMS + POSE_PRIORS + CLIP_PRIORS
NAMES = tuple(term.name for term in TERMS)
