"""The OpenAPI document, derived from the endpoints' signatures and the declared options."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec import Struct

from gluecrawl.exports.write import MEDIA_TYPES
from gluecrawl.server.forms import SPELLINGS, Form, add_options
from gluecrawl.server.routing import Endpoint
from gluecrawl.version import __version__

Json = dict[str, Any]
PATH_SCHEMAS: dict[str, Json] = {"format": {"type": "string", "enum": list(MEDIA_TYPES)}}


class Problem(Struct):
    code: str
    message: str


class Error(Struct):
    error: Problem


def document(endpoints: Sequence[Endpoint]) -> Json:
    shapes: list[Any] = [Error]
    shapes += [shape for each in endpoints for shape in (each.types.get("body"), _given(each)) if shape]
    references, components = msgspec.json.schema_components(shapes, ref_template="#/components/schemas/{name}")
    schemas = dict(zip(shapes, references, strict=True))
    for form in {shape for shape in shapes if issubclass(shape, Form)}:
        _complete(components[form.__name__], form)
    paths: defaultdict[str, Json] = defaultdict(dict)
    for endpoint in endpoints:
        paths[f"/v1{endpoint.path}"][endpoint.method.lower()] = _operation(endpoint, schemas)
    healthy = {"200": {"description": "The server and its database answer."}}
    paths["/health"]["get"] = {"operationId": "health", "security": [], "responses": healthy}
    described = {
        "openapi": "3.1.0",
        "info": {"title": "Gluecrawl", "version": __version__},
        "security": [{"key": []}],
        "paths": paths,
        "components": {"schemas": components, "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}}},
    }
    # A JobRecord is so named to tell it from the stored Job. To a client it is the Job.
    return msgspec.json.decode(re.sub(rb'(?<=[a-z])Record"', b'"', msgspec.json.encode(described)), type=Json)


def _given(endpoint: Endpoint) -> Any:
    shape = endpoint.gives or endpoint.types["return"]
    return shape if issubclass(shape, Struct) else None


def _complete(schema: Json, form: type[Form]) -> None:
    offered = add_options(schema, form)
    for spelling, name in SPELLINGS.items():
        if name in offered:
            schema["properties"][spelling] = {**offered[name], "description": f"the same as {name}"}
    nested = "the same options, but here an unknown one is an error"
    schema["properties"]["options"] = {"type": "object", "description": nested, "properties": offered}


def _operation(endpoint: Endpoint, schemas: dict[Any, Json]) -> Json:
    def content(shape: Any) -> Json:
        return {"content": {"application/json": {"schema": schemas[shape]}}}

    parameters = [
        {"name": name, "in": "path", "required": True, "schema": PATH_SCHEMAS.get(name, {"type": "string"})}
        for name in endpoint.path_names
    ]
    if query := endpoint.types.get("query"):
        fields = msgspec.json.schema(query)["$defs"][query.__name__]["properties"]
        parameters += [{"name": name, "in": "query", "schema": schema} for name, schema in fields.items()]
    success: Json = {"description": "Done."}
    if shape := _given(endpoint):
        success |= content(shape)
    elif "format" in endpoint.path_names:
        success["content"] = {media_type: {} for media_type in MEDIA_TYPES.values()}
    operation = {
        "operationId": endpoint.handler.__name__,
        "summary": endpoint.handler.__doc__,
        "parameters": parameters,
        "responses": {str(endpoint.status): success, "default": {"description": "An error.", **content(Error)}},
    }
    if body := endpoint.types.get("body"):
        operation["requestBody"] = content(body)
    return operation
