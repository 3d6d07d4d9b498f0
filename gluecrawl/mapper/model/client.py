"""One question to the configured language model, answered as JSON that fits a schema."""

import json
import os
import time
from typing import Any

from msgspec import Struct

from gluecrawl.environment import whole_number
from gluecrawl.errors import MappingError, MissingExtraError

DEFAULT_TIMEOUT_S = 120
PAUSES_S = (0.0, 1.0, 4.0)  # one before each attempt
MAX_OUTPUT_TOKENS = 4000  # an answer takes a few dozen, but reasoning models think within this limit
MAX_REASON_LENGTH = 200
# Unless told otherwise, importing litellm fetches a price list and loads whatever .env file it finds.
LITELLM_ENVIRONMENT = {
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_OFFLINE_MODE": "true",
    "LITELLM_MODE": "PRODUCTION",
}


class ModelError(MappingError):
    """The model gave no usable answer."""


class Usage(Struct):
    input_tokens: int = 0
    output_tokens: int = 0


def configured_model() -> str | None:
    return os.environ.get("GLUECRAWL_MODEL", "").strip() or None


def ask(system: str, prompt: str, schema: dict[str, Any], usage: Usage) -> dict[str, Any]:
    """The model's answer. The tokens of every attempt, usable or not, are added to `usage`."""
    model = configured_model()
    if model is None:
        raise ModelError("No model is configured. Set GLUECRAWL_MODEL to a litellm model name.")
    timeout = whole_number("GLUECRAWL_MODEL_TIMEOUT") or DEFAULT_TIMEOUT_S
    litellm = import_litellm()
    import jsonschema
    import openai

    messages = [{"role": "system", "content": system}, {"role": "user", "content": prompt}]
    for pause in PAUSES_S:
        time.sleep(pause)
        try:
            response = litellm.completion(
                model=model,
                messages=messages,
                **_server(model),
                response_format={
                    "type": "json_schema",
                    "json_schema": {"name": "answer", "schema": schema, "strict": True},
                },
                temperature=0,
                max_tokens=MAX_OUTPUT_TOKENS,
                timeout=timeout,
                max_retries=0,
                drop_params=True,  # some models refuse a temperature
            )
        except litellm.Timeout:
            # Asking again would only queue more work on a server that is already too slow.
            raise ModelError(
                f"The model {model} did not answer within {timeout} s. Raise GLUECRAWL_MODEL_TIMEOUT."
            ) from None
        except openai.OpenAIError as error:  # the base of litellm's errors, for every provider
            fault = f"could not be asked ({_reason(error)}). Check GLUECRAWL_MODEL, GLUECRAWL_API_BASE and the key."
            if not _may_pass(error):
                break
            continue
        usage.input_tokens += response.usage.prompt_tokens
        usage.output_tokens += response.usage.completion_tokens
        try:
            answer: dict[str, Any] = json.loads(_content(response))
            jsonschema.validate(answer, schema)
        except (ValueError, RecursionError, jsonschema.ValidationError):
            fault = "did not answer with the JSON asked for. Use a model that supports structured output."
            messages[1:] = [{"role": "user", "content": f"{prompt}\n\nAnswer with JSON alone: {json.dumps(schema)}"}]
        else:
            return answer
    raise ModelError(f"The model {model} {fault}")


def _server(model: str) -> dict[str, str]:
    base = os.environ.get("GLUECRAWL_API_BASE", "").strip()
    # A local OpenAI-style server needs no key, but the client will not start without one.
    keyless = model.startswith("openai/") and not os.environ.get("OPENAI_API_KEY")
    return {"api_base": base, **({"api_key": "none"} if keyless else {})} if base else {}


def import_litellm() -> Any:
    for name, value in LITELLM_ENVIRONMENT.items():
        os.environ.setdefault(name, value)
    try:
        import litellm
    except ImportError:
        raise MissingExtraError("GLUECRAWL_MODEL", "llm") from None
    litellm.suppress_debug_info = True  # it prints hints to stdout, where rows go
    return litellm


def _content(response: Any) -> str:
    """The reply, less the code fence that some models put around JSON."""
    text: str = (response.choices[0].message.content if response.choices else None) or ""
    return text.strip().strip("`").removeprefix("json")


def _may_pass(error: Exception) -> bool:
    status: int = getattr(error, "status_code", None) or 500
    return status == 429 or status >= 500


def _reason(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].removeprefix("litellm.")[:MAX_REASON_LENGTH]
