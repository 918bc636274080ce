"""What a worker tells Prometheus. Boards are not labels, since there may be any number of them."""

from prometheus_client import Counter, Gauge, Histogram, disable_created_metrics

from reputation.events.rejection import Cause

disable_created_metrics()  # type: ignore[no-untyped-call]

_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300)

READY = Gauge("reputation_ready", "1 while /readyz answers 200, and otherwise 0.")
EVENTS_READ = Counter("reputation_events_read", "Events read from the events topic.")
EVENTS_APPLIED = Counter("reputation_events_applied", "Events applied to boards.")
EVENTS_EXPIRED = Counter("reputation_events_expired", "Offsets that Kafka deleted before they were read.")
REJECTIONS = Counter("reputation_rejections", "Events that could not be used.", ["cause"])
EVENT_LAG = Gauge("reputation_event_lag", "Offsets of the events topic that intake has yet to read.")
LEDGER_LAG = Gauge("reputation_ledger_lag", "Ledger records that are yet to be applied.", ["partition"])
LIVE_LATENCY = Histogram(
    "reputation_live_latency_seconds",
    "From the oldest event in a round to its live updates.",
    buckets=_SECONDS,
)
PASS_DURATION = Histogram(
    "reputation_pass_seconds", "From a snapshot to its published scores.", buckets=_SECONDS
)
PASS_FAILURES = Counter("reputation_pass_failures", "Batch passes, or methods in them, that raised.")
SCORES_AGE = Gauge(
    "reputation_scores_age_seconds", "The longest that a change has waited for a batch pass.", ["partition"]
)

for cause in Cause:  # Prometheus cannot see the increase of a counter that first appears above zero.
    REJECTIONS.labels(cause.value)
