"""The events that come in and the updates that go out."""
