"""The calibrated model in plain NumPy and SciPy, in double precision. The compiled one is held to it.

`r`, `i` and `y` are each vote's rater, item and level.
"""

from types import SimpleNamespace

import numpy as np
from scipy.special import betaln, expit, softmax
from scipy.stats import norm
from scipy.stats import t as student

from reputation.methods import constants as c

total = np.bincount


def scores(r, i, y, step, kept):
    """Rows of scores, low ends and high ends, and each rater's chance of being attentive."""
    crowd = fit_crowd(r, i, y, step, kept, start_crowd(r, y, step, kept))
    for _ in range(2):
        attentive = attention(r, i, y, step, crowd)
        crowd = fit_crowd(r, i, y, step, kept * attentive[r], crowd)
    lapse = lapses(r, y, kept * attentive[r], crowd)
    doubted = 1 - attentive[r] * (1 - (1 - c.LAPSE_WEIGHT) * lapse)
    forgiven = np.minimum(c.ODD_RATINGS * total(i, kept) / (total(i, kept * doubted) + 1e-9), c.MOST_FORGIVEN)
    in_crowd, in_skill = (
        kept * (1 - doubted * (1 - forgiven[i])),
        kept * attentive[r] * (1 - lapse).clip(1e-4),
    )
    crowd = fit_crowd(r, i, y, step, in_crowd, crowd)
    skill = fit_skill(r, i, y, step, in_skill, crowd)
    share, excess = (
        skill_share(r, i, y, in_skill, kept, crowd, skill),
        excess_allowance(i, y, in_crowd, crowd),
    )
    plain, odd = shrunk(crowd, excess)
    return (1 - share) * plain + share * skill.scores(excess, odd), attentive


def ramp(value, ends):
    return np.interp(value, ends, (0, 1))


def sweeps(y, limits):
    return np.clip(c.EFFORT * limits[0] // len(y), *limits)


def posterior(population, precision, pull):
    variance = 1 / (precision + 1 / population[1])
    return variance * (pull + population[0] / population[1]), variance


def learn(precision, pull, weight, population, usual):
    for _ in range(3):
        mean, variance = posterior(population, precision, pull)
        gap, determined = mean - population[0], np.sum(weight * variance * precision)
        population = (
            population[0] + weight @ gap / (determined + 1e-9),
            (weight @ gap**2 + usual) / (determined + 1),
        )
    return population


def standing(r, w):
    np.maximum.at(heaviest := np.zeros(r.max() + 1), r, w)
    return heaviest


def start_crowd(r, y, step, w):
    centre = np.average(y, weights=w)
    usual = ((w @ (y - centre) ** 2 + c.IMAGINED_VARIANCE) / w.sum() + step**2 / 12) / 3
    populations = {"qualities": (centre, usual), "biases": (0, usual)}
    return SimpleNamespace(
        usual=usual,
        lone=ramp(total(r, w).max() / w.sum(), c.LONE_RAMP),
        noise=usual,
        precision=1 / (2 * usual),
        level=0,
        bias=0,
        **populations,
    )


def fit_crowd(r, i, y, step, w, before):
    m, heaviest = SimpleNamespace(**vars(before)), standing(r, w)
    for last in [False] * sweeps(y, c.CROWD_SWEEPS) + [True]:
        told, pull = m.precision * w, m.precision * w * (y - m.bias + m.level)
        m.items = total(i, told), total(i, pull)
        m.qualities = learn(*m.items, np.ones(i.max() + 1), m.qualities, m.usual)
        if last:
            break
        m.quality, m.doubt = posterior(m.qualities, m.items[0][i] - told, m.items[1][i] - pull)
        told = w / heaviest[r] / (m.noise + m.doubt)
        pull = told * (y - m.quality)
        m.biases = learn(total(r, told), total(r, pull), heaviest, m.biases, m.usual / 10)
        m.bias, m.bias_doubt = posterior(m.biases, total(r, told)[r] - told, total(r, pull)[r] - pull)
        share = m.noise / (m.noise + m.doubt + m.bias_doubt)
        squares = w @ (share * (y - m.quality - m.bias)) ** 2
        lone, learned = (
            m.lone,
            (squares + m.usual / 10) / (w @ share + 1),
        )
        m.noise = max((1 - lone) * learned + lone * m.usual / 10, step**2 / 24)
        m.precision, m.level = (
            1 / (m.noise + np.average(m.bias_doubt, weights=w)),
            np.average(m.bias, weights=w),
        )
    return m


def regression(r, x, y):
    n = total(r)
    x_mean, y_mean = total(r, x) / n, total(r, y) / n
    x, y = x - x_mean[r], y - y_mean[r]
    return n, x_mean, y_mean, total(r, x * x), total(r, x * y), total(r, y * y)


def attention(r, i, y, step, crowd):
    (centre, items), raters, usual = crowd.qualities, crowd.biases[1], crowd.noise
    n, x_mean, y_mean, xx, xy, yy = regression(r, crowd.quality - centre, y - centre)
    least, steady = step**2 / (2 * np.pi), max(step, c.SAME_WITHIN) ** 2 / (2 * np.pi)
    middle = 0.5 - centre

    def log_likelihood(slope, bias, biases, noise, rough=True):
        slopes = abs(slope) * c.SLOPE_SPREAD**2
        widened = noise + slopes * xx
        steeper = slopes * (xy - slope * xx) / widened
        variance = (yy - 2 * slope * xy + slope**2 * xx - steeper * (xy - slope * xx)) / n
        shortfall = abs(slope) * np.maximum(c.LEAST_SLOPE - slope * (slope + steeper), 0)
        at_own, own = rough * n * n / (n + c.NOISE_VOTES), np.maximum(variance, steady)
        misfit = (n - at_own) * (variance / noise + np.log(noise)) + at_own * (variance / own + np.log(own))
        misfit += np.log(widened / noise**2) + shortfall**2 * xx / noise
        return (
            norm.logpdf(y_mean, slope * x_mean + bias, np.sqrt(biases + noise / n + slopes * x_mean**2))
            - misfit / 2
        )

    uniform, extreme = (0, middle, 0, 1 / 12 + step / 6), (0, middle, 0, 1 / 4, False)
    scattered = 0, 0, raters + items, max(usual + items, least), False
    constant = 0, 0, 1 / 12, steady, False
    contrary = -1, 0, raters + 4 * middle**2, max(usual, least)
    attentive = [(1, 0, raters, max(usual * level, least)) for level in c.NOISE_LEVELS]
    classes = [uniform, extreme, scattered, constant, contrary, *attentive]
    likelihood = softmax(np.column_stack([log_likelihood(*each) for each in classes]), axis=1)
    prior = np.array([c.HABIT_SHARE] * 5 + [*c.NOISE_SHARES])
    chance, prior = np.zeros_like(likelihood), prior / prior.sum()
    for fewest, most in zip(c.STRATA, [*c.STRATA[1:], np.inf], strict=True):
        these, shares = (fewest <= n) & (n < most), prior.copy()
        for _ in range(c.SHARE_ROUNDS + 1):
            shares[3] = c.CONSTANT_SHARE
            chance[these] = likelihood[these] * shares / (likelihood[these] @ shares)[:, None]
            shares = (chance[these].sum(axis=0) + c.IMAGINED_RATERS * prior) / (
                these.sum() + c.IMAGINED_RATERS
            )

    chance = chance * ramp(len(i) - i.max() - 1, c.OVERLAP_RAMP)
    random = chance[:, :3].sum(axis=1)
    w = (random * (random > 1e-3))[r]
    gap = w * (y - centre - y_mean[r])
    agreement = np.sum(total(i, gap) ** 2) - gap @ gap
    error = np.sqrt(2 * max(np.sum(total(i, gap**2) ** 2) - np.sum(gap**4), 0))
    faction = np.clip(
        (agreement - 2 * error) / (np.sum(total(i, w) ** 2) - w @ w + 1e-9) / items / c.FACTION, 0, 1
    )
    return (1 - random * (1 - faction) - chance[:, 3] - chance[:, 4]).clip(1e-4)


def lapses(r, y, w, crowd):
    z = (y - crowd.quality - crowd.bias) / np.sqrt(crowd.noise + crowd.doubt + crowd.bias_doubt)
    worth = 2 / max(w.sum() * (w @ z**4) / (w @ z**2) ** 2 - 1, 2)
    freedom = c.IMAGINED_RECORD + worth * (total(r)[r] - 1)
    record = (c.IMAGINED_RECORD + worth * (total(r, z**2)[r] - z**2)) / freedom
    ratio = np.exp(student.logpdf(z, freedom) - student.logpdf(z, freedom, scale=np.sqrt(record.clip(max=1))))
    return (1 - 1 / (c.LAPSE * ratio + 1 - c.LAPSE)).clip(0)


def excess_allowance(i, y, w, crowd):
    allowance, count = crowd.level - crowd.bias, total(i, w)
    full, least = total(i, w * allowance) / count, total(i, w * ((y + allowance).clip(0, 1) - y)) / count
    chance = c.MOST_ALLOWANCE * np.sqrt(np.average(allowance**2, weights=w) / count)
    return full - np.median([0 * full, full, least], axis=0).clip(-chance, chance)


def shrunk(crowd, excess):
    precision, centre = crowd.items[0], np.clip(crowd.qualities[0], 1e-3, 1 - 1e-3)
    mean, variance = crowd.items[1] / precision - excess, crowd.qualities[1]
    trials = max(centre * (1 - centre) - variance, centre * (1 - centre) / 5)
    up, down = trials * precision * mean.clip(0, 1), trials * precision * (1 - mean.clip(0, 1))
    alpha, beta = trials / variance * centre, trials / variance * (1 - centre)
    evidence, share = (
        betaln(1 + up, 1 + down) - betaln(alpha + up, beta + down) + betaln(alpha, beta),
        c.ODD_ITEMS,
    )
    for _ in range(11):
        odd = expit(evidence + np.log(share / (1 - share)))
        share = (odd.sum() + c.IMAGINED_ITEMS * c.ODD_ITEMS) / (len(odd) + c.IMAGINED_ITEMS)
    usual, usual_doubt = posterior((centre, variance), precision, precision * mean)
    if_odd, odd_doubt = posterior((0.5, trials / 2), precision, precision * mean)
    doubt = (1 - odd) * usual_doubt + odd * odd_doubt + odd * (1 - odd) * (if_odd - usual) ** 2
    return usual + odd * (if_odd - usual) + np.outer(norm.ppf([0.5, 0.05, 0.95]), np.sqrt(doubt)), odd


def rounded(y, step, mean, variance):
    """The slope and negated curvature of the log-likelihood of a step, straight from three deviations out."""
    outwards, sd = 100.0 * (y > 1 - step / 2) - 100.0 * (y < step / 2), np.sqrt(variance)
    middle, reach = (y + outwards - mean) / sd, np.maximum((step / 2 + abs(outwards)) / sd, 0.1)
    near = np.minimum(abs(middle) - reach, 3)
    near, far = near.clip(-9), (near + 2 * reach).clip(max=9)
    chance = norm.sf(near) - norm.sf(far)
    shift = (norm.pdf(near) - norm.pdf(far)) / chance
    narrowing = shift**2 + (far * norm.pdf(far) - near * norm.pdf(near)) / chance
    return np.sign(middle) * shift / sd, narrowing / variance


def fit_skill(r, i, y, step, w, crowd):
    centre, heaviest = crowd.qualities[0], standing(r, w)
    n, _, _, xx, xy, yy = regression(r, crowd.quality, y - crowd.quality)
    xx, xy, yy = (each / np.maximum(n - 1, 1) for each in (xx, xy, yy))
    about_line = (n * (yy - xy**2 / (xx + 1e-12)) + c.FEWEST_TO_FLAG * crowd.noise) / (n + c.FEWEST_TO_FLAG)
    steeper = xy / (xx + about_line / c.SLOPE_SPREAD**2 / n) * (n >= c.FEWEST_TO_FLAG)
    slope, share = (1 + steeper * ramp(steeper, c.STEEP_RAMP))[r], w / heaviest[r]

    def miss_out(quality):
        miss = np.maximum(abs(y - (centre + slope * quality + crowd.bias).clip(0, 1)) - step / 2, 0) ** 2
        return total(r, miss)[r] - miss

    squares = total(r, (y - centre - slope * (crowd.quality - centre) - crowd.bias) ** 2)
    noise = (squares * (1 - 1 / n) + crowd.noise) / n
    noise = np.maximum(noise - step**2 / 12, noise / 4)
    usual = crowd_noise = max(crowd.noise - step**2 / 12, crowd.noise / 4)
    qualities, biases, usual_doubt = (
        (0, crowd.qualities[1]),
        (0, crowd.biases[1]),
        1 / crowd.precision - crowd.noise,
    )
    to_item = crowd.precision * np.array([np.ones(len(y)), y - centre - crowd.bias])
    to_rater = np.array([np.ones(len(y)), y - centre]) / (crowd.noise + crowd.doubt)
    for _ in range(sweeps(y, c.SKILL_SWEEPS)):
        quality, blur = posterior(qualities, *(total(i, each)[i] - each for each in w * to_item))
        said = share * to_rater[0], share * (to_rater[1] - to_rater[0] * slope * quality)
        bias, doubt = posterior(biases, *(total(r, each)[r] - each for each in said))
        nearer, further = miss_out(quality), miss_out(crowd.quality - centre)
        proof = (
            (n[r] - 1) * (further - nearer) / (further + nearer + 2 * n[r] * c.TOLERANCE * crowd.doubt.mean())
        )
        typical = slope * (usual + max(crowd_noise - usual, 0) / np.sqrt(n[r]) + usual_doubt)
        granted = noise[r] + np.maximum(typical - noise[r] - doubt, 0) * (1 - ramp(proof, c.PRIVILEGE_RAMP))
        opinion, blur = slope * quality + bias, slope**2 * blur

        rise, bend = rounded(y, step, centre + opinion, granted + doubt + blur)
        to_rater = np.array([bend, rise + bend * opinion]) / (1 - bend * doubt)
        new = slope * np.array([bend * slope, rise + bend * slope * quality]) / (1 - bend * blur)
        to_item += c.PACE * (new - to_item)
        rise, bend = rounded(y, step, centre + opinion, noise[r] + doubt + blur)
        known = (1 - 1 / n) * noise
        noise = (known * noise * total(r, share * rise**2) + np.sqrt(noise * usual)) / (
            known * total(r, share * bend) + 1
        )
        noise = np.maximum(noise, (c.QUIETEST_IN_STEPS * step) ** 2)

        items, raters = [total(i, each) for each in w * to_item], [total(r, each) for each in said]
        level = np.average(posterior(biases, *raters)[0][r], weights=w)
        qualities = learn(*items, np.ones(i.max() + 1), qualities, crowd.usual)
        biases = learn(*raters, heaviest, biases, c.FINEST_STEP**2)
        counted = np.maximum(
            noise, np.minimum(total(r, w * granted) / total(r, w), c.UNPROVEN_NOISE * crowd_noise)
        )
        usual, usual_doubt = np.exp(np.average(np.log(counted[r]), weights=w)), np.average(doubt, weights=w)

    precision = slope**2 / (granted + doubt + step**2 / 12)
    trusted_slope, blur = np.average(slope, weights=w * precision), posterior(qualities, *items)[1]
    scatter = (
        np.exp(np.average(np.log(total(r, w * granted) / total(r, w))[r], weights=w * precision)) + biases[1]
    )
    sd = np.sqrt(trusted_slope**2 * blur.mean() + (scatter if step == 1 else max(scatter - step**2 / 12, 0)))

    def expected(quality):
        mean = centre + level + trusted_slope * quality
        above = [(mean - end) * norm.cdf(mean, end, sd) + sd**2 * norm.pdf(mean, end, sd) for end in (0, 1)]
        return norm.cdf(mean, 0.5, sd) if step == 1 else above[0] - above[1]

    gap = np.average(crowd.quality - expected(quality), weights=w)
    gap *= biases[1] / (biases[1] + gap**2)

    def scores(excess, odd):
        prior = qualities[0], 1 / ((1 - odd) / qualities[1] + odd / max(qualities[1], 1 / 4))
        mean, variance = posterior(prior, items[0], items[1] - excess * items[0])
        reach = np.outer(norm.ppf([0.5, 0.05, 0.95]), np.sqrt(variance + (c.FINEST_READING * step) ** 2))
        return expected(mean + reach) + gap

    relative = precision / np.average(precision, weights=w)
    return SimpleNamespace(precision=relative, prediction=expected(quality) + gap, scores=scores)


def skill_share(r, i, y, w, kept, crowd, skill):
    def gain(w):
        plain, skilled = (
            np.polynomial.Polynomial.fit(x, y - crowd.bias, 3, w=np.sqrt(w))
            for x in (crowd.quality, skill.prediction)
        )
        before, after = y - crowd.bias - plain(crowd.quality), y - crowd.bias - skilled(skill.prediction)
        error = (w @ crowd.doubt) * np.clip(np.average(plain.deriv()(crowd.quality) ** 2, weights=w), 0.1, 1)
        gains = total(i, w * (before**2 - after**2)) / error
        gains = gains.clip(*c.WILDEST_ITEM * abs(gains).mean() * np.array([-1, 1]))
        return gains.sum(), max(gains.std() * np.sqrt(len(gains)), 1 / np.sqrt(len(gains)))

    gap, known = skill.prediction - crowd.quality, np.mean(1 / (1 + (c.KNOWN / total(r)[r]) ** 2))
    stacked = known * np.clip((w * gap) @ (y - crowd.bias - crowd.quality) / (w @ gap**2), 0, 1)
    on_all, on_overruled = gain(w), gain(w * (1 - skill.precision).clip(0))
    proven = max(
        on_all[0] - c.STANDARD_ERRORS[0] * on_all[1], on_overruled[0] - c.STANDARD_ERRORS[1] * on_overruled[1]
    )
    suspect = np.average(((1 - kept) / c.SUSPECT_FROM).clip(max=1), weights=w * skill.precision)
    believed = (1 - ramp(-sum(on_overruled), c.VETO_RAMP)) * (1 - ramp(suspect, c.SUSPECT_RAMP))
    return believed * max(stacked, ramp(proven, c.PROOF_RAMP))
