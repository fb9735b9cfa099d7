"""The thresholds that the compiled and the plain recursions share. Only the last has units."""

from ...gaussian._householder import CANCELLED as CANCELLED

# Stands in for CANCELLED where no rank is at stake, so that only the last bits are cleared.
LAST_BITS = 2.0**-50
# And for the entries of a diffuse direction. Clearing one is an error that the sensors may see, so
# it must stay well under CANCELLED, which decides whether they see anything.
DIRECTION_BITS = 2.0**-44

# A diffuse direction gathers rounding error as it moves: at most this share at each step.
LOST_PER_STEP = 2.0**-49
# A diffuse coefficient becomes a source once that would add to a reading no term larger than this
# many of its standard deviations. Any sooner, and later readings would cancel the source's digits.
LARGEST_TERM = 2.0**7
# A pivot keeps its place unless another is this much better.
BETTER_PIVOT = 4.0
# A direction that has been mixed with others may, unseen by the sensors, err by this share.
FAINT = 2.0**-26
# A direction that no reading has involved is rescaled if it grows or shrinks by this factor.
FAR_FROM_ONE = 2.0**300
# The weight of a noise-free sensor until it has a standard deviation: it only breaks ties.
NO_WEIGHT = 2.0**-400

# A *loss* is the size of the terms that cancelled, over the size of what they left. Losses below
# these leave an error under 3e-10 of the data's size, and 2e-8 of a standard deviation.
MEAN_LOSS = 2.0**20
SPREAD_LOSS = 2.0**26
# How far a noise-free reading may be from the value that earlier ones give it, beside its terms.
IMPOSSIBLE = 2.0**-30

# Under this standard deviation, parts of a reading's variance may have underflowed.
SMALLEST_SD = 1e-151
