"""One question to a language model, answered as JSON that fits a schema."""

import json
import os
from email.utils import mktime_tz, parsedate_tz
from time import sleep, time
from typing import Any

from gluecrawl.environment import setting, whole_number
from gluecrawl.errors import MappingError, MissingExtraError

DEFAULT_TIMEOUT_S = 120
PAUSES_S = (1.0, 4.0)  # before the second and third attempt, unless the provider names its own
LONGEST_PAUSE_S = 120
# An answer takes a few hundred tokens, but a reasoning model thinks within this limit too.
OUTPUT_TOKENS, MORE_OUTPUT_TOKENS = 4000, 16_000
MAX_REASON_LENGTH = 200
# Unless told otherwise, importing litellm fetches a price list and loads whatever .env file it finds.
LITELLM_ENVIRONMENT = {
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_OFFLINE_MODE": "true",
    "LITELLM_MODE": "PRODUCTION",
}


class ModelError(MappingError):
    """The model gave no usable answer."""


class Model:
    """Counts the tokens of every attempt, usable or not."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.input_tokens = self.output_tokens = 0

    def ask(self, system: str, prompt: str, schema: dict[str, Any]) -> dict[str, Any]:
        import_litellm()
        import jsonschema
        import openai

        room, reminder = OUTPUT_TOKENS, ""
        for pause in (*PAUSES_S, None):
            try:
                reply = self._complete(system, prompt + reminder, schema, room)
            except openai.OpenAIError as error:  # the base of litellm's errors, for every provider
                self._wait_after(error, pause)
                continue
            if reply.finish_reason == "length":
                fault = f"was cut off at {room:,} tokens, before its answer was whole. Use one that thinks less."
                if room == MORE_OUTPUT_TOKENS:
                    break
                room = MORE_OUTPUT_TOKENS
                continue
            if reply.finish_reason == "content_filter" or getattr(reply.message, "refusal", None):
                raise self.error("refused to answer.")
            try:
                # Some models put a code fence around JSON.
                answer: dict[str, Any] = json.loads(
                    (reply.message.content or "").strip().strip("`").removeprefix("json")
                )
                jsonschema.validate(answer, schema)
            except (ValueError, RecursionError, jsonschema.ValidationError):
                fault = "did not answer with the JSON asked for. Use a model that supports structured output."
                reminder = f"\n\nAnswer with JSON alone: {json.dumps(schema)}"
            else:
                return answer
        raise self.error(fault)

    def error(self, fault: str) -> ModelError:
        return ModelError(f"The model {self.name} {fault}")

    def _complete(self, system: str, prompt: str, schema: dict[str, Any], room: int) -> Any:
        litellm, timeout = import_litellm(), whole_number("GLUECRAWL_MODEL_TIMEOUT") or DEFAULT_TIMEOUT_S
        try:
            response = litellm.completion(
                model=self.name,
                messages=[{"role": "system", "content": system}, {"role": "user", "content": prompt}],
                response_format={
                    "type": "json_schema",
                    "json_schema": {"name": "answer", "schema": schema, "strict": True},
                },
                max_tokens=room,
                timeout=timeout,
                max_retries=0,
                drop_params=True,
                **self._server(),
                **self._temperature(),
            )
        except litellm.Timeout:
            # Asking again would only queue more work on a server that is already too slow.
            raise self.error(f"did not answer within {timeout} s. Raise GLUECRAWL_MODEL_TIMEOUT.") from None
        self.input_tokens += response.usage.prompt_tokens
        self.output_tokens += response.usage.completion_tokens
        if not response.choices:
            raise self.error("gave an empty reply.")
        return response.choices[0]

    def _server(self) -> dict[str, Any]:
        base = setting("GLUECRAWL_API_BASE")
        # A local OpenAI-style server needs no key, but the client will not start without one.
        keyless = self.name.startswith("openai/") and not os.environ.get("OPENAI_API_KEY")
        return {"api_base": base, **({"api_key": "none"} if keyless else {})} if base else {}

    def _temperature(self) -> dict[str, Any]:
        """Reasoning models refuse a low one, or loop on it. A model that litellm does not list may be one of them."""
        listed = import_litellm().model_cost
        facts = listed.get(self.name) or listed.get(self.name.partition("/")[2])
        return {"temperature": 0} if facts and not facts.get("supports_reasoning") else {}

    def _wait_after(self, error: Exception, pause: float | None) -> None:
        status: int = getattr(error, "status_code", None) or 500
        reason = str(error).strip().partition("\n")[0].removeprefix("litellm.")[:MAX_REASON_LENGTH]
        if pause is None or not (status == 429 or status >= 500):
            advice = "Check the model's name, GLUECRAWL_API_BASE and the key."
            raise self.error(f"could not be asked ({reason}). {advice}") from None
        if (pause := max(pause, _retry_after(error))) > LONGEST_PAUSE_S:
            raise self.error(f"is rate-limited for another {pause:,.0f} s. Map the job again after that.") from None
        sleep(pause)


def named_model(name: str | None = None) -> Model | None:
    """The model of that name, or else GLUECRAWL_MODEL's."""
    name = (name or setting("GLUECRAWL_MODEL")).strip()
    return Model(name) if name else None


def import_litellm() -> Any:
    for name, value in LITELLM_ENVIRONMENT.items():
        os.environ.setdefault(name, value)
    try:
        import litellm
    except ImportError:
        raise MissingExtraError("A model", "llm") from None
    litellm.suppress_debug_info = True  # it prints hints to stdout, where rows go
    return litellm


def _retry_after(error: Exception) -> float:
    """In seconds. The header gives those, or a date."""
    headers = getattr(error, "litellm_response_headers", None) or getattr(
        getattr(error, "response", None), "headers", {}
    )
    asked = str(headers.get("retry-after", "")).strip()
    if date := parsedate_tz(asked):
        return mktime_tz(date) - time()
    return float(asked) if asked.replace(".", "", 1).isdecimal() else 0.0
