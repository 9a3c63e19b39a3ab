"""Prints a body as OTLP's JSON, after reading it with OpenTelemetry's own bindings."""

import base64
import json
import sys
from pathlib import Path

from google.protobuf import json_format
from opentelemetry.proto.collector.profiles.v1development.profiles_service_pb2 import (
    ExportProfilesServiceRequest,
)


def recode_links(body, recode):
    """OTLP writes these ids in hex, where protobuf's JSON has base64."""
    for link in body["dictionary"]["linkTable"]:
        link.update({key: recode(value) for key, value in link.items()})
    return body


data = Path(sys.argv[1]).read_bytes()
request = ExportProfilesServiceRequest()
if sys.argv[1].endswith(".json"):
    given = recode_links(json.loads(data), lambda id: base64.b64encode(bytes.fromhex(id)).decode())
    json_format.ParseDict(given, request)
else:
    request.ParseFromString(data)
    size = request.ByteSize()
    request.DiscardUnknownFields()
    assert request.ByteSize() == size, "the body has fields that the protocol lacks"
decoded = json_format.MessageToDict(request)
json.dump(recode_links(decoded, lambda id: base64.b64decode(id).hex()), sys.stdout)
