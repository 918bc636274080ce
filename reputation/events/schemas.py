"""JSON Schemas for the messages. `python -m reputation.events.schemas docs/schemas` writes them."""

import sys
from pathlib import Path
from typing import Any

import msgspec

from reputation.events import limits
from reputation.events.types import Event
from reputation.events.updates import ItemScore, LiveItem, LiveRater, RaterScore

DIALECT = "https://json-schema.org/draft/2020-12/schema"


def schemas() -> dict[str, dict[str, Any]]:
    """By topic."""
    types: dict[str, Any] = {"events": Event, "live": LiveItem | LiveRater, "scores": ItemScore | RaterScore}
    found: dict[str, dict[str, Any]] = {}
    for topic, union in types.items():
        # One by one, because msgspec would tell the members of a union apart by a required tag.
        members, definitions = msgspec.json.schema_components(union.__args__)
        title = f"A message on the topic reputation.{topic}"
        found[topic] = {"$schema": DIALECT, "title": title, "oneOf": list(members), "$defs": definitions}
    events = found["events"]["$defs"]
    events["Rating"]["required"].remove("type")
    events["Ranking"]["properties"]["order"] |= {
        "minItems": 1,
        "maxItems": limits.LIST_LENGTH,
        "uniqueItems": True,
    }
    return found


def write_schemas(folder: Path) -> None:
    for topic, schema in schemas().items():
        (folder / f"{topic}.json").write_bytes(msgspec.json.format(msgspec.json.encode(schema)) + b"\n")


if __name__ == "__main__":
    write_schemas(Path(sys.argv[1]))
