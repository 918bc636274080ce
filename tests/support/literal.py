"""The equations of Medo and Wakeling (2010), written out with dictionaries and no regard for speed.

Ratings are `(rater, item, value)` triples, one per pair, in order of arrival.
"""

import math
from collections import defaultdict
from statistics import fmean


def mizzaro(ratings, width, newcomer):
    """Equations 2 to 4. Returns the items' `o` and `s`, and the raters' `u`."""

    def g(r, score):
        return 1 - math.sqrt(abs(r - score) / width)

    o, s, rho, earlier = defaultdict(float), defaultdict(float), defaultdict(float), defaultdict(list)
    u = defaultdict(lambda: newcomer)
    for i, a, r in ratings:
        u_i, old_o, old_s = u[i], o[a], s[a]
        s[a] = old_s + u_i
        o[a] = (old_s * old_o + u_i * r) / s[a]
        u[i] = (rho[i] * u_i + s[a] * g(r, o[a])) / (rho[i] + s[a])
        rho[i] += s[a]
        for j, r_j in earlier[a]:
            u[j] = (rho[j] * u[j] - old_s * g(r_j, old_o) + s[a] * g(r_j, o[a])) / (rho[j] + u_i)
            rho[j] += u_i
        earlier[a].append((i, r))
    return o, s, u


def iterative_filter(ratings, weigh):
    """Equations 5, 6 and 8. `weigh` takes a rater's variance and the largest of all."""
    by_item, by_rater = defaultdict(list), defaultdict(list)
    for i, a, r in ratings:
        by_item[a].append((i, r))
        by_rater[i].append((a, r))
    q = {a: fmean(r for _, r in votes) for a, votes in by_item.items()}
    while True:
        v = {i: fmean((r - q[a]) ** 2 for a, r in votes) for i, votes in by_rater.items()}
        w = {i: weigh(v[i], max(v.values())) for i in v}
        old = dict(q)
        for a, votes in by_item.items():
            if total := sum(w[i] for i, _ in votes):
                q[a] = sum(w[i] * r for i, r in votes) / total
        if math.sqrt(fmean((q[a] - old[a]) ** 2 for a in q)) < 1e-4:
            return q


def yzlm(ratings, beta=1):
    return iterative_filter(ratings, lambda variance, largest: max(variance, 1e-8) ** -beta)


def dkvd(ratings):
    return iterative_filter(ratings, lambda variance, largest: largest - variance)


def borda(ratings):
    positions = {a: [0.5] for _, a, _ in ratings}
    for i, a, r in ratings:
        if others := [other for j, b, other in ratings if j == i and b != a]:
            positions[a].append(fmean(1 if r > other else 0.5 if r == other else 0 for other in others))
    return {a: fmean(each) for a, each in positions.items()}
