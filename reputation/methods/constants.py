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

# Boards on which raters seldom meet

OVERLAP_RAMP = (0, 10)
"""The votes on an item that already has one. Without any, nobody can be shown to be inattentive."""
LONE_RAMP = (0.7, 1.0)
"""The busiest rater's share of the weight. A lone judge's noise cannot be told from the items' merits."""

# Items

ODD_ITEMS, IMAGINED_ITEMS = 0.02, 20
"""The share of items that may be anywhere on the scale, and how many items that guess counts for."""
MOST_ALLOWANCE = 3
"""An item's score allows for its raters' mean bias up to so many standard errors. A jury is rarely harsher
by chance. A large audience that is has chosen the item, or has been made to look harsh."""

# Attention

STRATA, SHARE_ROUNDS = (3, 5, 10, 20), 15
"""The classes' shares are learned apart for raters with at least so many votes, in so many rounds. Two votes
fit any slope and bias exactly, so say nothing."""
SLOPE_SPREAD = 0.4
"""How attentive raters' slopes vary about 1. Public surveys and review logs show 0.3 to 0.6."""
LEAST_SLOPE = 0.25
"""Below this, a rater hardly tells the best item from the worst."""
NOISE_VOTES = 30
"""So many votes fix a variance to a quarter, which is how finely the noise levels are spaced."""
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
ODD_RATINGS, MOST_FORGIVEN = 0.04, 0.5
"""Honest boards lose 1 to 4% of their ratings to doubts. So much of each item's weight is given back,
and at most the second share of any one vote."""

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
STEEP_RAMP = (0.25, 0.5)
"""How much steeper than the crowd a rater must be to get a slope of their own. Less is a way of using the
scale, and following it would stretch the scores of every survey."""
PRIVILEGE_RAMP = (0.0, 3.0)
"""The evidence that a rater is nearer the skilled estimate than the crowd's, which a copier cannot be."""
UNPROVEN_NOISE = 0.6
"""In the typical noise, an unproven rater counts as at least this share of the mean one."""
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
SUSPECT_RAMP, SUSPECT_FROM = (0.2, 0.4), 0.1
"""The share of the skilled reading that rests on raters in a case, from which it is not believed; and how
much of a vote must be held back to put it wholly in one. Precision easily wins back more than that."""
VETO_RAMP = (0.5, 1.0)
"""The share that skill adds to the error on the overruled votes, when the trusted raters share an error."""

# What the platform knows

LEAST_WEIGHT = 1e-9
"""However old or light a judgement is, so that an item with no others still has a score."""
USUAL_WEIGHT = (0.5, 0.75)
"""The ratings that carry this part of a board's weight, lightest first, count as one each. Neither a flood
of light ratings nor a few heavy ones then changes what the others are worth."""
CAMP_ROUNDS, OPENING_ROUNDS = 10, 3
"""Of sorting raters into camps. At first the anchors' camp is so small that the other predicts everyone
better, so for the second number of rounds a rater need only be nearer to it than most are."""
MOST_FOLLOWERS = 2
"""In their camp's view of an item, so many votes count beside each trusted one. More could take it over."""
MOST_TELLING = 4.0
"""One vote's evidence of its rater's camp. Anyone may have a lapse."""
CREDENCES = (1.0, 0.3, 0.1, 0.03, 0.01, 0.003)
CREDENCE_RAMP = (2.0, 5.0)
"""The shares that the other camp may keep, and the evidence that it should keep less than all."""
STEEPEST = 2.0
"""A crowd whose scores must be stretched further than this to meet the anchors is cancelling itself out."""
CORRECTION_SHARES, CORRECTION_ROUNDS = (0.3, 0.3, 0.05, 0.1), 12
"""The first guesses at the variances of the correction's level, slope, curve and judges, relative to its
error's. Crowds are often too low or too timid, and seldom bent."""
MOST_CORRECTED = 100
"""So many raters get a term of their own in the correction, whose cost grows with the cube of this."""
ENOUGH_KNOWN, ENOUGH_TRUSTED = 3, 20
"""The items from which anchors correct the others in full, or half of the board if that is fewer. One
item's anchor may be wrong or odd, and corrects no other."""

# Rankings

MOST_PULL = 4
"""The most that one ranker's precision counts for, relative to the typical one's. One list cannot show
whether its author knows the order or copied it. At 2, experts no longer beat Borda's count by a twentieth."""
WILDEST_PLACE = 1.0
"""In its rater's standard deviations: where a place's pull stops growing (Huber 1964). This costs a tenth of
the efficiency under normal noise. A pull that fell again would split two equal camps."""

# Coordination

EVIDENCE_RAMP = (2.0, 8.0)
"""Beyond what the search itself turns up by chance: from odds of 7 to 1, to 3,000 to 1."""
FLAGGED_FROM = 0.4
"""The share of a vote that must be held back for its rater to be called coordinated."""
CORE = 1 / 3
"""One who loses less than this share of what a case's median rater does was probably passing by."""
MILDLY = 0.25
"""What is held back from a group that may well be honest. It opens a case and widens an interval."""
FEWEST_TOGETHER = 4
"""Accounts in a burst, a ring or a crew. Three friends are no campaign."""
MAJORITY_RAMP = (0.3, 0.4)
"""Of the board's votes. As a group nears a majority it becomes a camp, and is no longer held back."""
STRAY_RAMP = (0.2, 0.4)
"""How far suspects must be from an item's other votes to matter, in standard deviations."""

# Bursts

BURST_WIDTHS = (HOUR, 12 * HOUR, 3.5 * DAY)
"""From a script to a long weekend. What lasts for weeks is a change of opinion."""
BURST_DEPTHS = (0.0, 0.75)
"""How far from its item's average a vote must be to push it, in standard deviations. Both are tried."""
SURGE, CHANCE_ARRIVALS = 2.0, 0.7
"""Honest ratings cluster, so a window may hold so many times its share of them, and so many more."""
LOOKS = 3
"""An item's pushes are searched again without the burst that was found, so that it cannot hide another."""
CONFIRMATION_RAMP, CONFIRMERS = (0.3, 0.7), 0.1
"""How far of the way to a burst the later votes must go. They start against this share of the burst's own
number, so that a few more accounts cannot release hundreds."""

# Rings

RING_DEPTHS = (0.75, 1.5)
"""As for bursts. Without the help of time, a vote must be further out to stand out."""
MOST_PUSHES, LEAST_OVERLAP, FAR_LARGER = 32, 0.25, 30
"""These keep the search linear. Only a rater's strongest pushes count, and two pushes are compared only if
that share of the first's holders hold the second, and its item has at most so many times the audience."""
OWN_LINE_RAMP = (4.0, 10.0)
"""The pushes on each side from which they are more likely a rater's way than a list of targets."""
LEAST_TASTE, UNSEEN_TASTE = 0.3, 0.8
"""Honest opinions of two items correlate this much more than is measured without the pushes, and so much
where it cannot be measured. The closest questions of a personality test reach 0.8."""
LOCKSTEP_RAMP = (0.5, 0.75)
"""Of those who rated two items and push either, the share who push both. Surveys reach about 0.6."""
RING_STRAY_RAMP = (0.7, 1.1)
"""How far the suspects must be from an item's other raters, in standard deviations."""
FOCUS_RAMP = (0.4, 0.7)
"""The share of the pushes that most suspects hold for which there is evidence."""
FACTION_RAMP, FRAMED_RAMP = (0.2, 0.5), (1.0, 2.0)
"""The suspects' variance over the other raters'. An end of the scale halves an honest faction's."""

# Crews

OBSCURE = 300
"""Items with more ratings are left out of the search for crews, whose cost grows with the square of this."""
FEWEST_MEETINGS = 3
"""Two meetings are a book and its sequel."""
PRAISE = 0.7
"""Four stars of five, or seven points of ten. Blame is as far from the other end."""
ONE_SIDED = 0.75
"""Only accounts with this share of their obscure votes on one side are looked into."""
CREW_DISSENT = 1 / 6
"""A crew goes against its brief at most this often, relative to how often other raters do."""
BYSTANDERS = 300
"""The board's share of praise counts for so many votes beside a crew's bystanders, who may be paid too."""
CUSTOM_RAMP, SAMPLED_RATERS = (0.65, 0.8), 400
"""The share of raters with mixed opinions who keep meeting, and about how many are sampled to find it. It
is from none to a half in shops, and over four fifths where raters come in classes or batches."""

# Panels

MOST_JUDGES = 64
"""So many raters are compared pair by pair. The others are compared only with exact copies."""
USUAL_PAIR = 0.4
"""The quantile of their differences that is usual. Two equal camps make up half of the pairs."""
CLOSE_RAMP, FEW_IN_COMMON = (0.45, 0.65), 8
"""The variance of two judges' differences over the usual one, after multiplying it by e to the power of the
second number over their items in common. Among many short records, some agree by chance."""
TIGHTER = 8
"""Clusters are sought again at this many times the closeness, so that copies cannot hide in a loose one."""
LOOSER_RAMP = (0.15, 0.3)
"""How much further from its cluster than the median member a judge may be, in the same units."""
JUDGES_TASTE = 0.2
"""Honest judges' errors correlate about this much, as in laboratory tests of video."""
SHARED_ERROR_RAMP = (0.1, 0.3)
"""A panel's shared error, as a share of a vote's variance. Less does not move scores."""
LARGE_MAJORITY_RAMP = (0.6, 0.7)
"""Of the board's votes. Past this, the others are too few to say who is in error."""

# Repeated comparisons

CROWD_RAMP, DISSENT_RAMP = (3, 10), (3, 5)
"""An item's other raters, and the standard errors by which a busy rater's level departs from theirs."""

# Criteria

IMAGINED_CRITERION_VARIANCE = 0.003
"""Of one imagined rating, so that ratings which add up exactly have a spread. It is that of 0.2 stars."""
LEAST_OWN_VIEW, IMAGINED_VOTES = 0.1, 5
"""Of the scatter among a rater's criteria, so that no number of them counts for more than eleven times one;
and how many votes that guess counts for."""
EASE_ROUNDS = 5
"""Of learning how far criteria differ in ease."""
