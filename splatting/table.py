"""The columns of a frame's tables, which have a row for each splat."""

# The table of splats: the centre, the conic (inverse covariance) and the depth;
X, Y, XX, XY, YY, DEPTH = range(6)
# the box of pixels, where RIGHT and BOTTOM are exclusive, and RIGHT is 0 for a splat that is not drawn;
LEFT, RIGHT, TOP, BOTTOM = range(6, 10)
# and what `plan_falloff` gives.
CURVATURE, SAFE_ROWS = range(10, 12)
SPLAT_FIELDS = 12

# The table of sums over a splat's pixels: in X to YY the moments of v_log_alpha about the centre, then v_colour.
V_COLOUR = 5
SUM_FIELDS = 8
