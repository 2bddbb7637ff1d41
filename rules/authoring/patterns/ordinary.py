"""Tries a pattern on made-up ticket text that holds nothing to hide, to show when it is too wide."""

from masking.matching.ruleset import Ruleset
from masking.rule import RuleSpec

MAX_SHOWN = 3
_DIGITS = "48207395162840573916"
_CODE = "7KQ2M9XA4TZ8B3WD6HN5"
_SENTENCES = [
    "Hello, my order has not arrived and I would like a refund or a replacement as soon as possible.",
    "URGENT: THE PACKAGE ARRIVED DAMAGED. PLEASE SEND INFORMATION REGARDING A REPLACEMENT IMMEDIATELY.",
    "Order A-20260928-17 was placed on 2026-09-28 at 14:35:07, and paid on 29/09/2026.",
    "Invoice INV-2026-00412 comes to $1,249.90 with 20% tax. See also PO123456 and case #58213.",
    "The router is an AX3000 on firmware v2.14.1, and the app shows error E1042 (HTTP 503).",
    "UPS 1Z999AA10123456784 holds SKU TS-BLK-XL-001, ASIN B08N5WRWNW. Use the coupon SUMMER2026.",
    "See https://shop.example.com/help/returns?lang=en for how to send it back.",
    "您好，我上周买的耳机还没有发货，请尽快处理，否则申请退款。",
    "订单202609281435070012共299.00元，快递单号SF1234567890123，预计10月3日送达。",
]
# Business IDs come in every length.
_LINES = [
    *_SENTENCES,
    *(f"Order {_DIGITS[:length]} has shipped." for length in range(4, len(_DIGITS) + 1)),
    *(f"Booking {_CODE[:length]} is confirmed." for length in range(5, len(_CODE) + 1)),
    *(f"Build {_CODE[:length].lower()} failed." for length in range(7, len(_CODE) + 1)),
]


def false_alarms(rule: RuleSpec) -> list[tuple[str, list[tuple[int, int]]]]:
    """The first few lines in which the rule finds something, each with the spans."""
    ruleset = Ruleset([rule])
    found = ((line, [(each.start, each.end) for each in ruleset.find(line)]) for line in _LINES)
    return [(line, spans) for line, spans in found if spans][:MAX_SHOWN]
