"""The worker: a Faust app whose agents take events in, keep boards, and refresh their scores."""
