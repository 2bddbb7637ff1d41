"""Token counts, from wherever a provider puts them."""

from typing import Any

from msgspec import Struct


class TokenUsage(Struct):
    """A count is None if the provider gave none, or an odd one: that costs nobody their draft."""

    prompt: int | None
    completion: int | None
    total: int | None
    cached: int | None
    reasoning: int | None


def read_usage(usage: dict[str, Any]) -> TokenUsage:
    cached = _detail(usage.get("prompt_tokens_details"), "cached_tokens")
    if cached is None:  # DeepSeek's and Moonshot's names for it.
        cached = _count(usage.get("prompt_cache_hit_tokens", usage.get("cached_tokens")))
    return TokenUsage(
        prompt=_count(usage.get("prompt_tokens")),
        completion=_count(usage.get("completion_tokens")),
        total=_count(usage.get("total_tokens")),
        cached=cached,
        reasoning=_detail(usage.get("completion_tokens_details"), "reasoning_tokens"),
    )


def _detail(details: Any, name: str) -> int | None:
    return _count(details.get(name)) if isinstance(details, dict) else None


def _count(value: Any) -> int | None:
    return value if type(value) is int and 0 <= value < 2**31 else None
