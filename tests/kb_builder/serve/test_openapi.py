import schemathesis
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from kb_builder import create_app

CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]


def test_generated_requests_get_the_answers_that_openapi_describes(kb):
    schema = schemathesis.openapi.from_asgi("/openapi.json", create_app(kb))
    schema.validate()
    operations = [result.ok() for result in schema.get_all_operations()]
    assert {"/link", "/lookup", "/entity", "/nif", "/reconcile"} <= {operation.path for operation in operations}

    @settings(max_examples=10, suppress_health_check=list(HealthCheck))
    @given(st.tuples(*[operation.as_strategy() for operation in operations]))
    def check(cases):
        for case in cases:
            case.call_and_validate(checks=CHECKS)

    check()
