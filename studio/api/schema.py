"""The OpenAPI document: django-ninja's paths and parameters, with each operation's types."""

from datetime import datetime
from typing import Any

from ninja import NinjaAPI
from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaMode

from studio.api.errors import Error
from studio.api.operations import Operation

_MODE: JsonSchemaMode = "validation"  # for answers too, so that what is read can be sent back


class _Generator(GenerateJsonSchema):
    def default_schema(self, schema: Any) -> dict[str, Any]:
        described, default = super().default_schema(schema), schema.get("default")
        if isinstance(default, datetime) and default.tzinfo is None:
            described.pop("format", None)  # "date-time" has a zone, and a sandbox's clock need not
        return described


def document_of(api: NinjaAPI, operations: list[Operation]) -> dict[str, Any]:
    document = dict(api.get_openapi_schema())
    types = {"error": Error} | {f"{o.name} gives": o.gives for o in operations}
    types |= {f"{o.name} takes": o.takes for o in operations if o.takes}
    schemas, shared = TypeAdapter.json_schemas(
        [(name, _MODE, TypeAdapter(type_)) for name, type_ in types.items()],
        ref_template="#/components/schemas/{model}",
        schema_generator=_Generator,
    )
    document["components"]["schemas"] |= shared["$defs"]
    entries = {e["operationId"]: e for path in document["paths"].values() for e in path.values()}
    by_name = {name: schema for (name, _), schema in schemas.items()}
    for operation in operations:
        entries[operation.name] |= _described(operation, by_name)
    return document


def _described(operation: Operation, schemas: dict[str, Any]) -> dict[str, Any]:
    def content(name: str, media_type: str = "application/json") -> dict[str, Any]:
        return {"content": {media_type: {"schema": schemas[name]}}}

    answer = content(f"{operation.name} gives", operation.media_type)
    responses = {str(status): {"description": "Done", **answer} for status in operation.statuses}
    described = {
        "security": [{"Bearer": [operation.scope.value]}],
        "responses": responses | {"4XX": {"description": "Refused", **content("error")}},
    }
    if operation.takes:
        described["requestBody"] = {"required": True, **content(f"{operation.name} takes")}
    return described
