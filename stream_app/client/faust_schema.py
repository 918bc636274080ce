"""Lets a Faust agent read an output topic as typed updates."""

from typing import Any

import faust
from faust.exceptions import ValueDecodeError

from stream_app.client.subscription import OutputTopic, Update, decode_update


class UpdateSchema(faust.Schema):  # type: ignore[misc]
    """A tombstone arrives as a `Removal`, and a key as the list of board, subject and id."""

    def __init__(self, topic: OutputTopic) -> None:
        super().__init__(key_serializer="json")
        self._topic = topic

    def loads_value(self, app: faust.App, message: Any, **options: Any) -> Update:
        try:
            return decode_update(self._topic, message)
        except (ValueError, KeyError, TypeError) as error:
            raise ValueDecodeError(str(error)) from error  # Any other error would stop Faust's consumer.
