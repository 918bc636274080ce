"""Every number that the default score and the search for coordination assume, each with its reason.

Values are levels: shares of the scale's width. Evidence is in nats, the logarithms of likelihood ratios.
A pair named `..._RAMP` is where an effect starts and where it is whole, so that nothing jumps.
"""

HOUR, DAY = 3600.0, 86400.0

# The scale, and the effort spent on a fit

FINEST_STEP = 1e-3
"""A continuous scale is read as one of this step, which is finer than people rate."""
IMAGINED_VARIANCE = 0.03
"""Of one imagined rating, so that a unanimous board has a spread. It is that of 0.7 stars in five."""
CROWD_SWEEPS, SKILL_SWEEPS = (2, 12), (5, 12)
EFFORT = 200_000
"""The fewest and most sweeps of a fit, and the votes from which it takes the fewest. A small jury's biases
settle slowly, and its sweeps cost nothing."""
PACE = 0.85
"""How far a message moves to its new value. At full pace, precise raters overshoot each other."""

# Items

ODD_ITEMS, IMAGINED_ITEMS = 0.02, 20
"""The share of items that may be anywhere on the scale, and how many items that guess counts for."""

# Attention

FEWEST_TO_JUDGE = 3
"""Ratings. Two fit any slope and bias exactly."""
SLOPE_SPREAD = 0.4
"""How attentive raters' slopes vary about 1. Public surveys and review logs show 0.3 to 0.6."""
NOISE_LEVELS = (0.125, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0)
NOISE_SHARES = (0.03, 0.1, 0.25, 0.3, 0.2, 0.07, 0.02)
"""Attentive raters' variances, relative to the board's, and the first guess at their shares: log-normal."""
HABIT_SHARE, IMAGINED_RATERS = 0.006, 10
"""The first guess at each habit's share, and how many raters the guesses count for."""
CONSTANT_SHARE = 0.001
"""This share is not learned, because happy customers who give everything top marks would swell it."""
SAME_WITHIN, MOSTLY_SAME = 0.1, 0.9
"""A constant rater gives this share of their ratings within a band of this width."""
SURE = 0.9
FEWEST_TO_FLAG = 5
"""A flag needs that probability and so many ratings. With fewer, an account is new."""
FACTION = 0.1
"""Seemingly random raters are a faction once they agree on items with this share of the items' variance."""
ODD_RATINGS = 0.04
"""Honest boards lose 1 to 4% of their ratings to doubts. So much of each item's weight is given back."""

# Lapses

LAPSE = 0.05
"""The chance that a rating is out of character, as usual for a contaminated normal (Tukey 1960)."""
IMAGINED_RECORD = 0.5
"""Typical ratings that are added to a rater's record. More would let a short, exact record hide a lapse."""
LAPSE_WEIGHT = 0.25
"""What a sure lapse keeps in the crowd's score. A happy customer's one complaint is still heard."""

# Skill

QUIETEST_IN_STEPS = 0.08
"""Noise below this vanishes in the rounding."""
PRIVILEGE_RAMP = (0.0, 3.0)
"""The evidence that a rater is nearer the skilled estimate than the crowd's, which a copier cannot be."""
TOLERANCE = 0.3
"""Misses within this share of the crowd's own doubt favour neither reading."""
FINEST_READING = 0.02
"""Of a step. Reading between the steps assumes normal noise, so no interval claims to be finer than this."""
KNOWN = 30
"""With so many votes a rater's precision is known to a quarter, and the rater counts as half known."""
PROOF_RAMP = (0.3, 0.45)
"""The share of the crowd's error that skill must remove. Boards of taste show a quarter at most, and boards
with a right answer more than half."""
STANDARD_ERRORS = (2, 5)
"""Taken from the gain on all votes, and from that on the overruled ones, whose errors have long tails."""
WILDEST_ITEM = 4
"""No item's gain counts for more than so many times the usual size, or raiding a few would sway the board."""
VETO_RAMP = (0.5, 1.0)
"""The share that skill adds to the error on the overruled votes, when the trusted raters share an error."""

# Rankings

MOST_PULL = 4
"""The most that one ranker's precision counts for, relative to the typical one's. One list cannot show
whether its author knows the order or copied it. At 2, experts no longer beat Borda's count by a twentieth."""
WILDEST_PLACE = 2.0
"""A place counts for less once its squared error is past this many of its rater's variances (Huber 1964)."""

# Coordination

EVIDENCE_RAMP = (2.0, 8.0)
"""Beyond what searching the whole board turns up by chance: from odds of 7 to 1, to 3,000 to 1."""
FLAGGED_FROM = 0.4
"""The share of a vote that must be held back for its rater to be called coordinated."""
FEWEST_TOGETHER = 4
"""Accounts in a burst, a ring or a crew. Three friends are no campaign."""
BURST_WIDTHS = (HOUR, 12 * HOUR, 3.5 * DAY)
"""From a script to a long weekend. What lasts for weeks is a change of opinion."""
BURST_DEPTHS, RING_DEPTHS = (0.0, 0.75), (0.75, 1.5)
"""How far from its item's average a rating must be to push it, in standard deviations. Both are tried."""
SURGE, CHANCE_ARRIVALS = 2.0, 0.7
"""Honest ratings cluster, so a window may hold so many times its share of them, and so many more."""
MOST_PUSHES = 32
"""Only a rater's strongest pushes are searched for rings, which keeps the search linear."""
LEAST_TASTE, UNSEEN_TASTE = 0.3, 0.8
"""Honest opinions of two items correlate this much more than is measured without the pushes, and so much
where it cannot be measured. The closest questions of a personality test reach 0.8."""
OBSCURE = 300
"""Items with more ratings are left out of the search for crews, whose cost grows with the square of this."""
PRAISE = 0.7
"""Four stars of five, or seven points of ten. Blame is as far from the other end."""
CREW_DISSENT = 1 / 6
"""A crew goes against its brief at most this often, relative to how often the board's raters do."""
BYSTANDERS = 300
"""The board's share of praise counts for so many votes, beside those of a crew's items' other raters."""
MOST_JUDGES = 64
"""So many prolific raters are compared pair by pair. The others are compared only with exact copies."""
JUDGES_TASTE = 0.5
"""Honest judges' errors correlate up to about this, as in laboratory tests of video."""
SHARED_ERROR_RAMP = (0.25, 0.5)
"""A panel's shared error, as a share of a rating's variance. Less does not move scores."""
MAJORITY_LOSS = 1 / 3
"""The most that a panel can lose if it gave most of the board's ratings. It also keeps half the weight."""
STRAY_RAMP = (0.2, 0.4)
"""How far a burst must be from its item's other votes to matter, in standard deviations."""
CONFIRMATION_RAMP = (0.3, 0.7)
"""How far of the way to a burst the later votes must go, to confirm it."""
