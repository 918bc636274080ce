"""The OpenAPI document, from the endpoints' own types and docstrings."""

import inspect
from collections.abc import Callable, Mapping
from importlib.metadata import version
from typing import Any, get_type_hints

import msgspec

from reputation.events.updates import ItemScore, LiveItem, LiveRater, RaterScore
from stream_app.web.parameters import query_type

STREAMS = {"updates": "text/event-stream", "export": "text/csv"}
ERRORS = {
    "400": "The query is not valid.",
    "401": "The token is missing or wrong.",
    "404": "There is no such board, item, rater or group.",
    "503": "Redis is out of reach or being rebuilt, or the server is full.",
}


class Problem(msgspec.Struct):
    error: str


def document(endpoints: Mapping[str, Callable[..., Any]]) -> dict[str, Any]:
    """`endpoints` is by path."""
    results = [
        str if each.__name__ in STREAMS else get_type_hints(each)["return"] for each in endpoints.values()
    ]
    (*schemas, problem), components = msgspec.json.schema_components(
        [*results, LiveItem, LiveRater, ItemScore, RaterScore, Problem],
        ref_template="#/components/schemas/{name}",
    )
    errors = {status: _response(text, "application/json", problem) for status, text in ERRORS.items()}
    return {
        "openapi": "3.1.0",
        "info": {"title": "reputation-stream", "version": version("reputation-stream")},
        "paths": {
            path: {"get": _operation(endpoint, schema, errors)}
            for (path, endpoint), schema in zip(endpoints.items(), schemas, strict=False)
        },
        "components": {
            "schemas": components,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
        "security": [{}, {"token": []}],
    }


def _operation(endpoint: Callable[..., Any], result: Any, errors: dict[str, Any]) -> dict[str, Any]:
    kind, text = query_type(endpoint), inspect.getdoc(endpoint) or ""
    query = msgspec.json.schema(kind)["$defs"][kind.__name__]
    summary, media = text.partition("\n")[0], STREAMS.get(endpoint.__name__, "application/json")
    return {
        "operationId": endpoint.__name__,
        "summary": summary,
        "description": text,
        "parameters": [
            {"name": name, "in": "query", "required": name in query["required"], "schema": schema}
            for name, schema in query["properties"].items()
        ],
        "responses": {"200": _response(summary, media, result), **errors},
    }


def _response(description: str, media: str, schema: Any) -> dict[str, Any]:
    return {"description": description, "content": {media: {"schema": schema}}}
